<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="2" skipped="1" tests="5" time="0.132" timestamp="2026-12-26T10:50:15.827101+00:00" hostname="host"><testcase classname="test_a" name="test_fine" time="0.001" /><testcase classname="test_a" name="test_alpha" time="0.006"><failure message="AssertionError: é &lt;b&gt; &amp; c&#10;assert 1 == 2">&gt;   def test_alpha(): assert 1 == 2, "é &lt;b&gt; &amp; c"
                      ^^^^^^^^^^^^^^^^^^^^^^^^^^
E   AssertionError: é &lt;b&gt; &amp; c
E   assert 1 == 2

test_a.py:3: AssertionError</failure></testcase><testcase classname="test_a" name="test_beta[1]" time="0.001" /><testcase classname="test_a" name="test_beta[2]" time="0.001"><failure message="assert 2 == 1">n = 2

    @pytest.mark.parametrize("n", [1, 2])
&gt;   def test_beta(n): assert n == 1
                      ^^^^^^^^^^^^^
E   assert 2 == 1

test_a.py:5: AssertionError</failure></testcase><testcase classname="test_a" name="test_skipped" time="0.000"><skipped type="pytest.skip" message="unconditional skip">/project/test_a.py:6: unconditional skip</skipped></testcase></testsuite></testsuites>
