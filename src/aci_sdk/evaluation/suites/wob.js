// Starts a seeded episode of the MiniWoB++ task in this page, and gives its goal.
async (seed) => {
  const until = async (ready) => {
    while (!ready()) await new Promise((wake) => requestAnimationFrame(wake));
  };
  await until(() => window.core?.cover_div);
  Math.seedrandom(seed);
  // The task's own ten seconds would measure the machine's load. The episode has a timeout of its own.
  core.EPISODE_MAX_TIME = 2 ** 31 - 1;
  core.startEpisodeReal();
  core.clearTimer();
  // An agent gets one go, and the score board is no part of a task.
  core.startEpisodeReal = () => {};
  for (const id of ["reward-display", "click-canvas"]) document.getElementById(id).style.display = "none";
  window.aciVerdict = () => [WOB_RAW_REWARD_GLOBAL, WOB_DONE_GLOBAL, WOB_REWARD_REASON];
  await until(() => WOB_TASK_READY);
  const goal = core.getUtterance();
  return { goal: goal.utterance ?? goal };
}
