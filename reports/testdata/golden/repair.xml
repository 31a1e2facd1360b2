<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="1" failures="0" errors="0">
  <testsuite name="files" tests="1" failures="0" errors="0" skipped="0">
    <testcase classname="a.aof" name="is valid" time="0.000">
      <system-out>AOF, 4,096 bytes.&#xA;damage: a.aof, offset 1,024: 512 zero bytes&#xA;  command:      SET&#xA;  key:          user:1&#xA;  likely cause: zeroed page&#xA;  bytes:        00 00&#xA;# keeps 20 commands&#xA;respgauge repair a.aof --out fixed --keep prefix</system-out>
    </testcase>
  </testsuite>
</testsuites>
