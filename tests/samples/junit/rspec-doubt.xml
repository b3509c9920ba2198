<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="rspec" tests="0" skipped="0" failures="0" errors="0" time="0.000058" timestamp="2026-12-26T10:50:28+00:00" hostname="host">
<properties>
</properties>
</testsuite>
