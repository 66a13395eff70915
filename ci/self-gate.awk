# The input that ci/self-gate measures: three runs of folded stacks in base/ and three of `perf script` text in head/,
# where one stage costs more. It has its own random numbers, so that every awk writes the same bytes.

function random(below) {
    state = state * 16807 % 2147483647
    return state % below
}

function write_stack(side, file, stage, count,    depth, id, name, folded, perf) {
    folded = "main;stage_" stage
    perf = "\t2000 stage_" stage "+0x10 (app)\n\t1000 main+0x10 (app)\n"
    id = stage
    for (depth = 2 + random(8); depth > 0; depth--) {
        id = (id * 7 + random(2) + 1) % 600
        name = "app::part_" id % 20 "::step_" id
        folded = folded ";" name
        perf = "\t" 3000 + id " " name "+0x10 (app)\n" perf
    }
    if (side == "base")
        print folded, count > file
    else
        for (; count > 0; count--)
            printf "app 7 %d.000000: 1000000 cpu-clock: \n%s\n", ++clock, perf > file
}

function write_run(side, run,    file, stack) {
    file = side "/" run
    state = 1
    for (stack = 0; stack < 4000; stack++)
        write_stack(side, file, stack % 8, 1 + (stack * run) % 3 % 2 + (side == "head" && stack % 8 == 0))
    close(file)
}

BEGIN {
    for (run = 1; run <= 3; run++) {
        write_run("base", run)
        write_run("head", run)
    }
}
