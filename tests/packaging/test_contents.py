from bundle.contents import needed


def kept(links, *others):
    """`links` gives each binary's name in the bundle, and the libraries that it loads."""
    entries = [(name, name, "EXTENSION" if ".abi3" in name or ".pyd" in name else "BINARY") for name in links]
    return {name for name, _, _ in needed([*entries, *others], links.__getitem__)}


def test_a_library_goes_with_the_last_plugin_that_uses_it():
    stay = {
        "PySide6/QtGui.abi3.so": ["libQt6Gui.so.6"],
        "PySide6/Qt/lib/libQt6Gui.so.6": ["libdbus-1.so.3"],
        "PySide6/Qt/plugins/platforms/libqxcb.so": ["libxcb-cursor.so.0"],
        "libxcb-cursor.so.0": [],
        "libpython3.11.so.1.0": [],
    }
    go = {
        "PySide6/Qt/plugins/platforms/libqvnc.so": ["libQt6Network.so.6", "libQt6Gui.so.6"],
        "PySide6/Qt/lib/libQt6Network.so.6": [],
        "libdbus-1.so.3": ["libsystemd.so.0"],
        "libsystemd.so.0": [],
    }
    links = [(name, f"PySide6/Qt/lib/{name}", "SYMLINK") for name in ("libQt6Gui.so.6", "libQt6Network.so.6")]
    assert kept(stay | go, *links) == {*stay, "libQt6Gui.so.6"}


def test_windows_names_match_in_any_case():
    stay = {r"PySide6\QtCore.pyd": ["QT6CORE.DLL"], r"PySide6\Qt6Core.dll": ["icuuc.dll"], "python311.dll": []}
    go = {"icuuc.dll": ["icuuc78.dll"], "icuuc78.dll": [], r"PySide6\opengl32sw.dll": []}
    assert kept(stay | go, (r"PySide6\translations\qt_de.qm", "", "DATA")) == set(stay)


def test_a_macos_framework_stays_or_goes_whole():
    def framework(name):
        folder = f"PySide6/Qt/lib/{name}.framework"
        return [
            (f"{folder}/Versions/A/Resources/Info.plist", "", "DATA"),
            (f"{folder}/Versions/Current", "A", "SYMLINK"),
            (f"{folder}/{name}", f"Versions/Current/{name}", "SYMLINK"),
            (name, f"{folder}/Versions/A/{name}", "SYMLINK"),
        ]

    stay = {
        "PySide6/Qt/plugins/platforms/libqcocoa.dylib": ["@rpath/QtGui.framework/Versions/A/QtGui"],
        "PySide6/Qt/lib/QtGui.framework/Versions/A/QtGui": [],
        "Python.framework/Versions/3.11/Python": [],
    }
    go = {"PySide6/Qt/lib/QtPdf.framework/Versions/A/QtPdf": []}
    found = kept(stay | go, *framework("QtGui"), *framework("QtPdf"))
    assert found == {*stay, *(name for name, _, _ in framework("QtGui"))}
