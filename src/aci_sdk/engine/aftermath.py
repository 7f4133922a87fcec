"""What a page does after a step has returned belongs to that step."""

from aci_sdk.backend import Observation
from aci_sdk.engine.run import LiveRun
from aci_sdk.providers.interface import Provider
from aci_sdk.safety.secrets import Vault

_MOST_QUOTED = 5
_LONGEST_QUOTE = 120


class Aftermath:
    def __init__(self, provider: Provider, vault: Vault) -> None:
        self.unseen = False
        """Whether the page has changed late, and nobody has observed it since."""
        self._provider = provider
        self._vault = vault
        self._lines: set[str] = set()

    def saw(self, page: Observation) -> None:
        self.unseen = False
        self._lines = set(page.text.splitlines()) or self._lines

    async def notice(self, run: LiveRun) -> None:
        """Record any late change on the step that caused it. This costs nothing unless the page reported one."""
        step = run.last_input
        if not (step and (page := await self._provider.late_change())) or (run.sites and run.sites.forbids(page.url)):
            return
        page = self._vault.scrub(page)
        lines = page.text.splitlines()
        added = [line.strip(" -")[:_LONGEST_QUOTE] for line in lines if line not in self._lines]
        self.unseen = True
        if added:
            self._lines = set(lines)
            news = f"{'; '.join(added[:_MOST_QUOTED])}{'; …' * (len(added) > _MOST_QUOTED)}"
            step.changed_late(page, f"After this step had returned, the page showed: {news}")
