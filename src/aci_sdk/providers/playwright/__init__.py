"""The bundled browser: Playwright starts Chromium and owns its contexts, and we drive the tabs over CDP."""
