@echo off
rem Makes .venv and installs the checkout in it, with the extras named, unless that is already done.
rem Set PYTHON to choose the interpreter. Example: scripts\setup.cmd test,postgres
setlocal
set "found="
set "installer=%~dp0installer.py"
if not exist "%~dp0..\.venv\Scripts\python.exe" goto find
"%~dp0..\.venv\Scripts\python.exe" -I -S "%installer%" check %* 2>nul
if %errorlevel% equ 0 exit /b 0

:find
if defined PYTHON goto chosen
call :try py -3
if not defined found call :try python
if not defined found call :try python3
goto install

:chosen
call :try "%PYTHON:"=%"

:install
if not defined found goto missing
call %found% "%installer%" install %*
exit /b %errorlevel%

:missing
echo error: craps-sql needs Python 3.11 or later; get it from python.org>&2
exit /b 1

rem Being on the path proves nothing: Windows has a "python" that only advertises the Store.
rem Some are batch files, which need "call" to come back.
:try
call %* -c "import sys; sys.exit(sys.version_info < (3, 11))" <nul >nul 2>nul
if %errorlevel% equ 0 set found=%*
exit /b 0
