@echo off
rem Runs the varve command. It needs Java 17 or later, from JAVA_HOME or the PATH.
setlocal DisableDelayedExpansion
set "VARVE_JAVA=java"
if defined JAVA_HOME set "VARVE_JAVA=%JAVA_HOME%\bin\java"
"%VARVE_JAVA%" %JAVA_OPTS% -jar "%~dp0..\lib\varve.jar" %*
if %ERRORLEVEL% neq 9009 exit /b %ERRORLEVEL%
echo varve: Java 17 or later is needed, and was not found 1>&2
exit /b 2
