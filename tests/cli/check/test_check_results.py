"""`check` of commands that write a harness's results. The figures are scripted, so no test depends on the clock."""

from check_support import CheckCase

# Prints each line of `costs` as a Go benchmark with two repeats.
PRINT = """while read -r name cost; do
    for _ in 1 2; do echo "Benchmark_$name 100 $cost ns/op"; done
done <costs
"""
CRITERION = """while read -r name cost; do
    folder=${CRITERION_HOME:-target/criterion}/Benchmark_$name/new
    mkdir -p "$folder"
    printf '{"full_id": "Benchmark_%s"}' "$name" >"$folder/benchmark.json"
    printf '{"iters": [1, 1], "times": [%s, %s]}' "$cost" "$cost" >"$folder/sample.json"
done <costs
"""


class Results(CheckCase):
    def setUp(self):
        super().setUp()
        self.write("print.sh", PRINT)
        self.write("criterion.sh", CRITERION)
        self.write("quiet.sh", "sh print.sh >>results.txt\n")
        self.commit_to_main()
        self.write("costs", "parse 1500\nsort 9000\n")

    def test_results_are_found_wherever_they_go(self):
        for number, command in enumerate(("sh print.sh >{out}", "sh print.sh", "sh quiet.sh", "sh criterion.sh")):
            with self.subTest(command):
                runs = self.outside / f"runs-{number}"
                findings = self.check("--out-dir", runs, command=command, status=1)["findings"]
                self.assertEqual([(f["function"], f["ratio"]) for f in findings], [("Benchmark_parse", 0.5)])
                self.assertEqual(self.json("gate", runs / "base", runs / "head", status=1)["findings"], findings)

    def test_two_rounds_are_too_few_to_pass(self):
        self.write("costs", "parse 1001\nsort 9000\n")
        self.assertIn("too few rounds", self.check("--runs", "2", command="sh print.sh", status=3)["doubts"][0])

    def test_a_profile_gets_the_figure_for_one_call(self):
        self.write("profgate.ini", "[benchmark b]\nschedule = turns\nrecord = sh bench.sh {out} costs && sh print.sh\n")
        finding = self.assert_blames_parse(command=None)["findings"][0]
        self.assertEqual(
            finding["per_call"], {"benchmark": "Benchmark_parse", "unit": "seconds", "base": 1e-6, "head": 1.5e-6}
        )
