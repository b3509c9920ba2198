<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="https://maven.apache.org/surefire/maven-surefire-plugin/xsd/surefire-test-report.xsd" name="shop.MathTest" time="0.356" tests="6" errors="2" skipped="1" failures="2">
  <properties>
  </properties>
  <testcase name="beta" classname="shop.MathTest" time="0.068">
    <error message="boom" type="java.lang.IllegalStateException">java.lang.IllegalStateException: boom
	at shop.MathTest.beta(MathTest.java:6)
</error>
    <rerunError message="boom" type="java.lang.IllegalStateException">
      <stackTrace>java.lang.IllegalStateException: boom
	at shop.MathTest.beta(MathTest.java:6)
</stackTrace>
    </rerunError>
  </testcase>
  <testcase name="fine" classname="shop.MathTest" time="0"/>
  <testcase name="alpha" classname="shop.MathTest" time="0">
    <failure message="&lt;b&gt; &amp; c expected:&lt;1&gt; but was:&lt;2&gt;" type="java.lang.AssertionError"><![CDATA[java.lang.AssertionError: <b> & c expected:<1> but was:<2>
	at shop.MathTest.alpha(MathTest.java:5)
]]></failure>
    <rerunFailure message="&lt;b&gt; &amp; c expected:&lt;1&gt; but was:&lt;2&gt;" type="java.lang.AssertionError">
      <stackTrace><![CDATA[java.lang.AssertionError: <b> & c expected:<1> but was:<2>
	at shop.MathTest.alpha(MathTest.java:5)
]]></stackTrace>
    </rerunFailure>
  </testcase>
  <testcase name="skipped" classname="shop.MathTest" time="0">
    <skipped/>
  </testcase>
</testsuite>
