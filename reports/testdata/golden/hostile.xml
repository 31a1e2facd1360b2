<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="8" failures="5" errors="1">
  <testsuite name="conformance of =1 &lt;b&gt;|`[d](http://e)\x1b\u202e\n&#34;x" tests="2" failures="2" errors="0" skipped="0">
    <testcase classname="=1 &lt;b&gt;|`[d](http://e)\x1b\u202e\n&#34;x" name="=1 &lt;b&gt;|`[d](http://e)\x1b\u202e\n&#34;x" time="0.000">
      <failure message="=1 &lt;b&gt;|`[d](http://e)\x1b\u202e\n&#34;x">fail =1 &lt;b&gt;|`[d](http://e)\x1b\u202e&#xA;&#34;x: =1 &lt;b&gt;|`[d](http://e)\x1b\u202e&#xA;&#34;x&#xA;  rule:     =1 &lt;b&gt;|`[d](http://e)\x1b\u202e&#xA;&#34;x =1 &lt;b&gt;|`[d](http://e)\x1b\u202e&#xA;&#34;x&#xA;  expected: =1 &lt;b&gt;|`[d](http://e)\x1b\u202e&#xA;&#34;x&#xA;  actual:   =1 &lt;b&gt;|`[d](http://e)\x1b\u202e&#xA;&#34;x&#xA;    =1 &lt;b&gt;|`[d](http://e)\x1b\u202e&#xA;&#34;x</failure>
    </testcase>
    <testcase classname="respgauge" name="passes a spec" time="0.000">
      <failure message="nothing passed"></failure>
    </testcase>
  </testsuite>
  <testsuite name="benchmarks: launch:=1 &lt;b&gt;|`[d](http://e)\x1b\u202e\n&#34;x" tests="1" failures="1" errors="0" skipped="0">
    <testcase classname="launch:=1 &lt;b&gt;|`[d](http://e)\x1b\u202e\n&#34;x" name="=1 &lt;b&gt;|`[d](http://e)\x1b\u202e\n&#34;x closed-loop" time="0.000">
      <failure message="no operation was completed">=1 &lt;b&gt;|`[d](http://e)\x1b\u202e&#xA;&#34;x&#xA;1 × =1 &lt;b&gt;|`[d](http://e)\x1b\u202e&#xA;&#34;x</failure>
      <system-out>closed loop, -c 0 -P 0 -d : 0 ops/s, p50 1.00 µs, p99 1.00 µs</system-out>
    </testcase>
  </testsuite>
  <testsuite name="files" tests="1" failures="1" errors="0" skipped="0">
    <testcase classname="=1 &lt;b&gt;|`[d](http://e)\x1b\u202e\n&#34;x" name="is valid" time="0.000">
      <failure message="damaged, 0 keys">damage: =1 &lt;b&gt;|`[d](http://e)\x1b\u202e\n&#34;x, offset 25: =1 &lt;b&gt;|`[d](http://e)\x1b\u202e\n&#34;x&#xA;  key:          =1 &lt;b&gt;|`[d](http://e)\x1b\u202e\n&#34;x&#xA;# =1 &lt;b&gt;|`[d](http://e)\x1b\u202e\n&#34;x&#xA;=1 &lt;b&gt;|`[d](http://e)\x1b\u202e\n&#34;x</failure>
    </testcase>
  </testsuite>
  <testsuite name="=1 &lt;b&gt;|`[d](http://e)\x1b\u202e\n&#34;x against =1 &lt;b&gt;|`[d](http://e)\x1b\u202e\n&#34;x" tests="2" failures="1" errors="1" skipped="0">
    <testcase classname="diff" name="runs to its end" time="0.000">
      <error message="most of what was generated could not be compared"></error>
    </testcase>
    <testcase classname="diff" name="=1 &lt;b&gt;|`[d](http://e)\x1b\u202e\n&#34;x: =1 &lt;b&gt;|`[d](http://e)\x1b\u202e\n&#34;x" time="0.000">
      <failure message="=1 &lt;b&gt;|`[d](http://e)\x1b\u202e\n&#34;x">=1 &lt;b&gt;|`[d](http://e)\x1b\u202e&#xA;&#34;x&#xA;# A: &#xA;# B: </failure>
    </testcase>
  </testsuite>
  <testsuite name="changes" tests="1" failures="0" errors="0" skipped="0">
    <testcase classname="=1 &lt;b&gt;|`[d](http://e)\x1b\u202e\n&#34;x" name="=1 &lt;b&gt;|`[d](http://e)\x1b\u202e\n&#34;x" time="0.000">
      <system-out>=1 &lt;b&gt;|`[d](http://e)\x1b\u202e&#xA;&#34;x became =1 &lt;b&gt;|`[d](http://e)\x1b\u202e&#xA;&#34;x</system-out>
    </testcase>
  </testsuite>
  <testsuite name="not run" tests="1" failures="0" errors="0" skipped="1">
    <testcase classname="=1 &lt;b&gt;|`[d](http://e)\x1b\u202e\n&#34;x" name="=1 &lt;b&gt;|`[d](http://e)\x1b\u202e\n&#34;x" time="0.000">
      <skipped message="=1 &lt;b&gt;|`[d](http://e)\x1b\u202e\n&#34;x"></skipped>
    </testcase>
  </testsuite>
</testsuites>
