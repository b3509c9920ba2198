<?xml version="1.0" encoding="utf-8"?>
<!-- Written after the shape of JunitXml.TestLogger's reports, and not captured from it. -->
<testsuites>
  <testsuite name="Shop.Tests.dll" tests="4" skipped="1" failures="2" errors="0" time="0.5" hostname="host" id="0" package="Shop.Tests.dll">
    <properties />
    <testcase classname="Shop.Tests.MathTests" name="fine" time="0.0100000" />
    <testcase classname="Shop.Tests.MathTests" name="alpha" time="0.0200000">
      <failure type="failure" message="Values differ&#xA;Expected: 2&#xA;Actual:   1">   at Shop.Tests.MathTests.alpha() in /project/MathTests.cs:line 9</failure>
    </testcase>
    <testcase classname="Shop.Tests.MathTests" name="beta(text: &quot;a&quot;)" time="0.0100000">
      <failure type="failure" message="boom">   at Shop.Tests.MathTests.beta(String text) in /project/MathTests.cs:line 14</failure>
    </testcase>
    <testcase classname="Shop.Tests.MathTests" name="skipped" time="0.0010000">
      <skipped />
    </testcase>
    <system-out>Starting</system-out>
    <system-err></system-err>
  </testsuite>
</testsuites>
