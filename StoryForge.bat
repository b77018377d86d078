@echo off
rem Double-click to open StoryForge on Windows.
cd /d "%~dp0"
if not exist "%SystemRoot%\System32\msvcp140.dll" (
  echo StoryForge needs the VC++ runtime: https://aka.ms/vs/17/release/vc_redist.x64.exe
  goto done
)
for %%p in ("py -3.15" "py -3" "python") do (
  %%~p -c "" >nul 2>nul && (
    %%~p start.py %*
    goto done
  )
)
echo StoryForge needs Python 3.15: https://www.python.org/downloads/
:done
pause
