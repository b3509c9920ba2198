<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="rspec" tests="4" skipped="1" failures="2" errors="0" time="0.056595" timestamp="2026-12-26T10:50:27+00:00" hostname="host">
<properties>
</properties>
<testcase classname="spec.a_spec" name="math fine" file="./spec/a_spec.rb" time="0.000172"></testcase>
<testcase classname="spec.a_spec" name="math alpha" file="./spec/a_spec.rb" time="0.036110"><failure message="é &lt;b&gt; &amp; c" type="RSpec::Expectations::ExpectationNotMetError">Failure/Error: it(&quot;alpha&quot;) { expect(1).to eq(2), &quot;é &lt;b&gt; &amp; c&quot; }
  é &lt;b&gt; &amp; c
./spec/a_spec.rb:3:in `block (2 levels) in &lt;top (required)&gt;&apos;</failure></testcase>
<testcase classname="spec.a_spec" name="math skipped" file="./spec/a_spec.rb" time="0.000010"><skipped/></testcase>
<testcase classname="spec.a_spec" name="math beta " file="./spec/a_spec.rb" time="0.000175"><failure message="boom" type="RuntimeError">Failure/Error: context(&quot;beta&quot;) { it { raise &quot;boom&quot; } }

RuntimeError:
  boom
./spec/a_spec.rb:4:in `block (3 levels) in &lt;top (required)&gt;&apos;</failure></testcase>
</testsuite>
