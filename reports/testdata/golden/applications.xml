<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="4" failures="2" errors="0">
  <testsuite name="conformance of whole:3" tests="1" failures="0" errors="0" skipped="0">
    <testcase classname="string" name="string/get/reads" time="0.000"></testcase>
  </testsuite>
  <testsuite name="applications on asked:1" tests="2" failures="1" errors="0" skipped="0">
    <testcase classname="applications" name="bullmq" time="0.000">
      <failure message="the server lacks LPOS; RPOP replies with the wrong value">the server lacks LPOS&#xA;&#xA;RPOP replies with the wrong value&#xA;spec:     list/rpop/pops-the-tail&#xA;expected: bulk &#34;b&#34;&#xA;actual:   bulk &#34;a&#34;&#xA;  RPUSH respgauge:key a b&#xA;  RPOP respgauge:key</failure>
      <system-out>bullmq 6.9.0: no (the server lacks LPOS; RPOP replies with the wrong value)</system-out>
    </testcase>
    <testcase classname="applications" name="my|*app*.log" time="0.000">
      <system-out>my|*app*.log: yes (specs weighed: 1,200; faults in rare cases: 1; undecided: 3; not examined: JSON.GET, SET KEEPTTL; not seen: line 9, which is cut off)</system-out>
    </testcase>
  </testsuite>
  <testsuite name="applications on dead:2" tests="1" failures="1" errors="0" skipped="0">
    <testcase classname="respgauge" name="answers for each application" time="0.000">
      <failure message="no answer: the server stopped answering at list/rpop/pops-the-tail"></failure>
    </testcase>
  </testsuite>
</testsuites>
