<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="profgate" tests="5" failures="2" errors="0">
  <testsuite name="profgate" tests="5" failures="2" errors="0" skipped="1" time="0">
    <testcase classname="profgate" name="Ir: next_token" file="src/parse.c" line="80" time="0">
      <failure message="next_token is up 100% in Ir" type="regression">next_token +100%: 300k -&gt; 600k Ir (+300k, 30% of the total)
grew: src/parse.c:80 (+300k)
how sure: exact, as this metric has no noise
rule: [rule parser] allows +3% (profgate.ini:1)
source: src/parse.c:80
path: main &gt; parse &gt; next_token (estimated)
cause: its own code, not what it calls
calls: called more often: 1k -&gt; 2k calls (+100%)
</failure>
    </testcase>
    <testcase classname="profgate" name="Ir: the total" time="0">
      <failure message="the total is up 24% in Ir" type="regression">the total +24%: 1M -&gt; 1.29M Ir (+240k net of accepted growth)
how sure: exact, as this metric has no noise
figures: +29% as measured, +24% net of accepted growth
rule: [total] allows +5% (the default)
</failure>
    </testcase>
    <testcase classname="profgate" name="Ir: checksum" file="src/main.c" line="40" time="0">
      <skipped message="checksum is up 50% in Ir">checksum +50%: 100k -&gt; 150k Ir (+50k, 5% of the total); [accept checksum]: needed for integrity checks
how sure: exact, as this metric has no noise
rule: [accept checksum] allows +60% (profgate.ini:9)
source: src/main.c:40
path: main &gt; checksum (estimated)
calls: costs more per call: +50% each, still 10 calls
</skipped>
    </testcase>
    <testcase classname="profgate" name="Ir: all other functions" time="0"/>
    <testcase classname="profgate" name="enough data for a verdict" time="0">
      <system-out>FAIL: next_token is up 100% in Ir

next_token +100%: 300k -&gt; 600k Ir (+300k, 30% of the total)
  grew      src/parse.c:80 (+300k)
  how sure  exact, as this metric has no noise
  rule      [rule parser] allows +3% (profgate.ini:1)
  source    src/parse.c:80
  path      main &gt; parse &gt; next_token (estimated)
  cause     its own code, not what it calls
  calls     called more often: 1k -&gt; 2k calls (+100%)

the total +24%: 1M -&gt; 1.29M Ir (+240k net of accepted growth)
  how sure  exact, as this metric has no noise
  figures   +29% as measured, +24% net of accepted growth
  rule      [total] allows +5% (the default)

Total Ir: 1M -&gt; 1.29M, +29%, from 1 run a side.
This metric is exact, so any increase would show.
Call paths are estimated, as the profiler recorded no whole stacks.
warning: profgate.ini:5: [rule forgotten] matches nothing with &quot;no_such_function&quot;

Accepted:
  checksum +50%: 100k -&gt; 150k Ir (+50k, 5% of the total); [accept checksum]: needed for integrity checks

Improved:
  emit -20%: 300k -&gt; 240k Ir (-60k, 6% of the total)

Changes to the code&#39;s structure:
  load_config was renamed to read_config (98k Ir)

            ------ self ------    ---- inclusive ----
function    base  head  change    base   head  change
next_token  300k  600k   +100%*   300k   600k   +100%*
checksum    100k  150k    +50%*   100k   150k    +50%*
emit        300k  240k    -20%*   300k   240k    -20%*
parse       200k  200k      0%    500k   800k    +60%*
main          2k    2k      0%      1M  1.29M    +29%*
* marks a significant change.

Fix it or, if the cost is intended, add this to profgate.ini:
  [accept next_token]
  match = next_token
  up_to = 110%
  reason = say why this is worth it
</system-out>
    </testcase>
  </testsuite>
</testsuites>
