<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="2" failures="0" errors="0">
  <testsuite name="conformance of ref" tests="2" failures="0" errors="0" skipped="1">
    <testcase classname="string" name="string/get/reads" time="0.002"></testcase>
    <testcase classname="list" name="list/lpos/count" time="0.000">
      <skipped message="flaky, fail or pass: wrong array"></skipped>
    </testcase>
  </testsuite>
</testsuites>
