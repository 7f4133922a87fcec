"""`aci extension`"""

from aci_sdk.providers.extension.folder import FOLDER


def extension() -> None:
    """Print the folder of the extension that shares a tab, for "Load unpacked" in chrome://extensions."""
    print(FOLDER)
