"""Its compiled part imports this, where PyInstaller cannot see it."""

hiddenimports = ["isal.igzip_lib"]
