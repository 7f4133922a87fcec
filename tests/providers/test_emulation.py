import numpy as np
import pytest

import aci_sdk as aci
from tests.support.guarded_sites import either_browser  # noqa: F401

FITS = "<meta name=viewport content='width=device-width, initial-scale=1'>"
TARGET = """<div style='height:3000px;width:{width}px'></div>
<button aria-label=Dot style='all:unset;position:absolute;left:{left}px;top:2500px;width:12px;height:12px;background:#f00'
onclick="document.title += 'x'"></button>"""


def test_pages_see_the_language_the_time_zone_and_the_place(site):
    with aci.Computer(locale="de-DE", timezone="America/New_York", geolocation=(-33.86, 151.2)) as computer:
        computer.open_tab(site.page(""))
        place = "new Promise(r => navigator.geolocation.getCurrentPosition(p => r([p.coords.latitude, p.coords.longitude])))"
        assert computer.evaluate(place) == [-33.86, 151.2]
        assert computer.evaluate("[(1234.5).toLocaleString(), new Date(0).getHours()]") == ["1.234,5", 19]
    assert site.hits[0].headers["Accept-Language"].startswith("de-DE")


@pytest.mark.usefixtures("either_browser")
def test_clicks_and_screenshots_agree_on_a_phone(site):
    with aci.Computer(device="iPhone 15") as computer:
        for head, width in ((FITS, 370), ("", 950), (FITS, 900)):
            page = computer.navigate(site.page(head + TARGET.format(width=width, left=width - 20)))
            assert page.image.size == computer.size
            page = computer.click(computer.observe(scope="page").find("button"))
            assert page.title == "x", width
            for image in (page.image, computer.screenshot()):
                pixels = np.asarray(image.convert("RGB")).astype(int)
                ys, xs = np.nonzero(pixels[..., 0] - pixels[..., 1] > 150)
                title = computer.click((round(xs.mean()), round(ys.mean()))).title
            assert title == "xxx", width
        assert computer.evaluate("[devicePixelRatio, screen.width, navigator.maxTouchPoints > 0]") == [3, 393, True]
    assert "iPhone" in site.hits[0].headers["User-Agent"]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"device": "iphone15"}, "'iPhone 15'"),
        ({"device": "Pixel 7", "viewport": (1280, 720)}, "either device= or viewport="),
        ({"locale": "German"}, "language tag"),
        ({"timezone": "Tokyo"}, "'Asia/Tokyo'"),
        ({"geolocation": (151.2, -33.86)}, "latitude"),
        ({"geolocation": "Sydney"}, "latitude, longitude"),
        ({"certificate": "/no/such.pem"}, "Can't read /no/such.pem"),
        ({"cdp_url": "http://127.0.0.1:1", "locale": "de", "device": "Pixel 7"}, "can't take device=, locale="),
        ({"provider": "extension-tab", "http_auth": {"http://a.test": ("a", "b")}}, "can't take http_auth="),
    ],
)
def test_a_bad_option_names_its_cause(options, said):
    with pytest.raises(aci.AciError, match=said):
        aci.Computer(**options)
