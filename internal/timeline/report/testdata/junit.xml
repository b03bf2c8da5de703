<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="testwright" tests="5" failures="1" errors="1" skipped="1" time="1.800">
  <testsuite name="tests/pay.spec.ts" tests="3" failures="1" errors="0" skipped="0" time="1.800" timestamp="2026-01-02T03:04:05">
    <testcase name="lists the cart" classname="Checkout" file="tests/pay.spec.ts" line="7" time="0.600">
      <properties>
        <property name="trace_id" value="a1"></property>
      </properties>
    </testcase>
    <testcase name="pays by card" classname="Checkout" file="tests/pay.spec.ts" line="7" time="1.000">
      <properties>
        <property name="trace_id" value="b1"></property>
      </properties>
      <failure message="expect(status).toHaveText() failed" type="failed">expect(status).toHaveText() failed&#xA;Call log: waiting&#xA;expected: Order paid&#xA;actual: Order pending&#xA;at tests/pay.spec.ts:12&#xA;page: http://localhost:3000/pay&#xA;&#xA;at tests/pay.spec.ts:12:5</failure>
      <system-err>network:request POST http://localhost:3000/api/payments → 500&#xA;backend:log ERROR api gateway timed out (match: trace_id)</system-err>
    </testcase>
    <testcase name="shows the receipt" classname="Checkout" file="tests/pay.spec.ts" line="7" time="0.200">
      <properties>
        <property name="trace_id" value="c2"></property>
      </properties>
      <flakyFailure message="timed out" type="failed">
        <stackTrace>timed out</stackTrace>
      </flakyFailure>
    </testcase>
  </testsuite>
  <testsuite name="tests/import.spec.ts" tests="2" failures="0" errors="1" skipped="1" time="0.050" timestamp="2026-01-02T03:04:06">
    <testcase name="imports a file" classname="tests/import.spec.ts" file="tests/import.spec.ts" line="7" time="0.050">
      <properties>
        <property name="trace_id" value="d1"></property>
      </properties>
      <error message="it began and never ended" type="crashed">it began and never ended</error>
    </testcase>
    <testcase name="exports a file" classname="tests/import.spec.ts" file="tests/import.spec.ts" line="7" time="0.000">
      <properties>
        <property name="trace_id" value="e1"></property>
      </properties>
      <skipped></skipped>
    </testcase>
  </testsuite>
</testsuites>
