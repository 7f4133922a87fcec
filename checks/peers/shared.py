"""What must hold for either library."""

import asyncio
from contextlib import aclosing

import pytest

import aci_sdk as aci
from aci_sdk.threads import submit
from tests.support.probes import eventually, provider_of

FORM = """<title>Shop</title><body style="background: rgb(0, 160, 0)"><form method=post action=/order>
    <input id=item name=item aria-label=Item> <button id=order>Place order</button></form>"""


def passed(provider, session):
    table = aci.check_provider(lambda: aci.Computer(provider=provider, cdp_url=session))
    assert "failed" not in set(table.result), table.to_dict()
    return set(table.index[table.result == "passed"])


async def _green_frame(provider):
    async with asyncio.timeout(20), aclosing(provider.frames()) as frames:
        async for frame in frames:
            if frame.picture.open().getpixel((300, 300))[0] < 30:
                return frame
    return None


def check_the_gate(provider, session, site, they_navigate, they_order):
    with aci.Computer(provider=provider, cdp_url=session) as computer:
        they_navigate(url := site.page(FORM))
        assert submit(_green_frame(provider_of(computer))).result().url == url
    with aci.Computer(provider=provider, cdp_url=session) as computer:
        run = computer.run("Buy", agent=lambda me, _: me.click(me.observe().find("button")), approve=lambda _: False)
        with pytest.raises(aci.ActionDenied):
            run.result()
        assert (run.trajectory.provider, site.count("/order")) == (provider, 0)
        they_order()
        assert eventually(lambda: site.count("/order")) == 1
    they_navigate(site.url + "/after")
    assert site.count("/after") == 1
