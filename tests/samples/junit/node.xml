<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testcase name="fine" time="0.005739" classname="test"/>
	<testsuite name="math" time="0.001290" disabled="0" errors="0" tests="2" failures="1" skipped="1" hostname="host">
		<testcase name="alpha" time="0.000411" classname="test" failure="one">
			<failure type="testCodeFailure" message="one">
Error [ERR_TEST_FAILURE]: one
    at new Promise (&lt;anonymous>)
    at Array.map (&lt;anonymous>) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: Error: one
      at TestContext.&lt;anonymous> (/project/a.test.js:3:52)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.start (node:internal/test_runner/test:702:17)
      at node:internal/test_runner/test:1133:71
      at node:internal/per_context/primordials:482:82
      at new Promise (&lt;anonymous>)
      at new SafePromise (node:internal/per_context/primordials:450:29)
      at node:internal/per_context/primordials:482:9
      at Array.map (&lt;anonymous>)
}
			</failure>
		</testcase>
		<testcase name="skipped" time="0.000229" classname="test">
			<skipped type="skipped" message="true"/>
		</testcase>
	</testsuite>
	<testcase name="beta" time="0.000151" classname="test" failure="two">
		<failure type="testCodeFailure" message="two">
[Error [ERR_TEST_FAILURE]: two] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: Error: two
      at TestContext.&lt;anonymous> (/project/a.test.js:4:26)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Suite.postRun (node:internal/test_runner/test:889:19)
      at Suite.run (node:internal/test_runner/test:1150:10)
      at async Test.processPendingSubtests (node:internal/test_runner/test:526:7)
}
		</failure>
	</testcase>
	<!-- tests 4 -->
	<!-- suites 1 -->
	<!-- pass 1 -->
	<!-- fail 2 -->
	<!-- cancelled 0 -->
	<!-- skipped 1 -->
	<!-- todo 0 -->
	<!-- duration_ms 383.42665 -->
</testsuites>
