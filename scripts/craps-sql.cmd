@echo off
rem Runs craps-sql from this checkout, setting it up first if need be.
setlocal
call "%~dp0setup.cmd"
if %errorlevel% neq 0 exit /b %errorlevel%
"%~dp0..\.venv\Scripts\python.exe" -P -m craps_sql %*
exit /b %errorlevel%
