@echo off
rem Runs the tests, setting them up first if need be. Arguments go to pytest.
setlocal
call "%~dp0setup.cmd" test
if %errorlevel% neq 0 exit /b %errorlevel%
rem Unlike cd, pushd can enter a network folder.
pushd "%~dp0.."
.venv\Scripts\python.exe -m pytest --numprocesses auto --maxprocesses 4 %*
set "status=%errorlevel%"
popd
exit /b %status%
