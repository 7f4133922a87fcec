// Reading a virtual grid a screenful at a time. Each screenful must overlap the last, which proves that no row
// was skipped and shows which are new.

/** How long a grid may take, in ms: to draw what it has, to update a canvas's table, and to fetch rows. */
const DRAWING_LAG = 250;
const CANVAS_LAG = 700;
const FETCHING_LAG = 2500;
const LONGEST_SWEEP = 600_000;
const SWEEP_SLICE = 500;
const TOO_MANY_ROWS = "reading stops at 100,000 rows";
const TOO_SLOW = "reading stops after 10 minutes";
const PLACEHOLDER = /^(loading\b.{0,20}|…|\.{3})$/i;

const sameTexts = (a, b) => a.every((text, place) => !text || !b[place] || b[place] === text);
const wordingOf = (row) => row.texts.filter(Boolean).join("\n");

class Sweep {
  /** The body rows so far: `{texts, index, y}`, where `y` is measured from the top of what scrolls. */
  rows = [];
  names = [];
  /** Rows that stay in place above or below the others, where no index says where they belong. */
  pinned = { above: [], below: [] };
  /** How often waiting left a row with this wording as it was; -1 once it has been seen to give way to data. */
  lasted = new Map();
  /** Whether rows have been seen to come or go. */
  isVirtual = false;
  stepsBack = 0;
  missing;

  constructor(grid, { down, across, isOwn, frame }) {
    Object.assign(this, { grid, down, across, isOwn, frame, lag: grid.canvas ? CANVAS_LAG : DRAWING_LAG });
  }

  get offset() {
    return this.down?.scrollTop ?? 0;
  }

  get view() {
    return this.down ? scrollView(this.down) : { top: -Infinity, bottom: Infinity };
  }

  /** Whether no more of the grid lies below the view. */
  get isAtEnd() {
    if (!this.down || this.offset >= spareAlong(this.down, DOWN) - 1) return true;
    return !this.isOwn && rectOf(this.frame).top + this.frame.scrollHeight < this.view.bottom - LEAST_BLANK;
  }

  /** The first truthy answer within `ms`, asked after each task at first, and then after each frame. */
  async until(ask, ms) {
    const end = performance.now() + ms;
    for (let round = 0; ; round++) {
      await (round < 2 ? nextTask() : nextFrame());
      const answer = ask();
      if (answer || (round > 3 && performance.now() > end)) return answer;
    }
  }

  /** What is drawn now. `moving` are the rows that scroll, less the spacers that stand in for those not drawn. */
  look() {
    const drawn = this.grid.rows();
    const isSpacer = (row) => !row.index && row.cells.length <= 1 && !row.cells.some(cellText) && !this.isBusy(row);
    const body = drawn.body.filter((row) => !isSpacer(row));
    const origin = this.down ? this.view.top - this.offset : 0;
    const pitch = this.grid.canvas && this.down && this.down.scrollHeight / (this.grid.count("row") || Infinity);
    for (const row of body) {
      if (pitch) [row.top, row.bottom] = [origin + (row.index - 1) * pitch, origin + row.index * pitch];
      row.y = row.top - origin;
    }
    if (drawn.indexed || !this.down || !body.length) return { ...drawn, body, moving: body, still: [] };
    const holderOf = ({ el }) => closest(parentOf(el), (node) => node === this.down || isSticky(node) || tagOf(node) === "tfoot");
    const holder = body[body.length >> 1].pieces.map(holderOf).find(Boolean);
    const moves = (row) => row.pieces.some((piece) => holderOf(piece) === holder);
    const panes = new Set(body.filter(moves).flatMap((row) => row.pieces.map((piece) => piece.parent)));
    const still = body.filter((row) => !row.pieces.some((piece) => panes.has(piece.parent)));
    return { ...drawn, body, moving: body.filter(moves), still };
  }

  isBusy({ pieces }) {
    return pieces.some(({ el }) => matches(el, "[aria-busy=true], :has([aria-busy=true], [class*=skeleton i])"));
  }

  /** The rows from the first on that follow one another with none left out. */
  unbroken(rows, indexed) {
    const follows = (a, b) => {
      if (indexed && b.index === a.index + 1) return true;
      if (b.top - a.bottom < 0.9 * Math.min(a.bottom - a.top, b.bottom - b.top)) return b.top > a.top;
      const between = a.pieces[0].el.nextElementSibling;
      return !!between && !isTableRow(between) && !!plainTextOf(between).trim() && rectOf(between).top < b.top;
    };
    const end = rows.findIndex((row, i) => i && !follows(rows[i - 1], row));
    return end < 0 ? rows : rows.slice(0, end);
  }

  /** Where among the drawn rows the last known one is, or -1. */
  findLast({ moving, indexed }) {
    const last = this.rows.at(-1);
    if (indexed && this.indexed) return moving.findIndex((row) => row.index === last.index);
    const pairs = (at) => moving.slice(0, at + 1).reverse().slice(0, this.rows.length)
      .map((row, back) => [row.texts, this.rows.at(-1 - back).texts]);
    const drift = (at) => Math.abs(moving[at].y - last.y);
    const fits = [...moving.keys()].filter((at) => pairs(at).every(([a, b]) => sameTexts(a, b)));
    // Rows that read the same are told apart by their place. Rows that are measured as they come shift a little.
    const [nearest] = fits.sort((a, b) => drift(a) - drift(b));
    const height = last.bottom - last.top;
    if (fits.length && (drift(nearest) < height / 3 || (fits.length === 1 && pairs(nearest).length > 1))) return nearest;
    // A live grid's values change, but not all of a row's at once.
    const inPlace = moving.findIndex((_, at) => drift(at) < 1);
    const isLike = ([a, b]) => a.some((text, place) => text && text === b[place] && place === a.findIndex(Boolean));
    return inPlace >= 0 && pairs(inPlace).every(isLike) ? inPlace : -1;
  }

  /** The drawn rows that follow the known ones, or null if the grid has not drawn the place where they meet. */
  newRows() {
    const drawn = (this.drawn = this.look());
    const { moving, indexed } = drawn;
    this.columns.values(moving, drawn).forEach((texts, i) => (moving[i].texts = texts));
    if (!this.rows.length) {
      const start = this.isOwn ? this.view.top : this.down ? rectOf(this.frame).top : Infinity;
      const headHeight = drawn.head.length ? drawn.head.at(-1).bottom - drawn.head[0].top : 0;
      const isFirst = (row) => (indexed && row.index <= drawn.head.length + 1) || row.top < start + headHeight + LEAST_BLANK * 2;
      return moving.length && isFirst(moving[0]) ? this.unbroken(moving, indexed) : null;
    }
    const at = this.findLast(drawn);
    if (at < 0) return null;
    const last = this.rows.at(-1);
    if (indexed && !moving[at].texts.some((text, place) => text === last.texts[place]) && !sameTexts(moving[at].texts, last.texts)) {
      return null;
    }
    Object.assign(last, { y: moving[at].y, pieces: moving[at].pieces });
    return this.unbroken(moving.slice(at), indexed).slice(1);
  }

  /** Rows that stand in for data on its way are blank, say so, or read the same as their neighbours. */
  suspects(rows) {
    const wordings = rows.map(wordingOf);
    const isSuspect = (row, i) =>
      !wordings[i] || wordings[i] === wordings[i - 1] || wordings[i] === wordings[i + 1] ||
      row.texts.some((text) => PLACEHOLDER.test(text)) || row.texts.filter(Boolean).length * 2 <= this.widest;
    return rows.filter((row, i) => this.isPlaceholder(row) || (isSuspect(row, i) && !(this.lasted.get(this.kindOf(row)) > 2)));
  }

  /** What placeholders have in common, though each may show its own number. */
  kindOf(row) {
    return wordingOf(row).replace(/\d+/g, "0");
  }

  isPlaceholder(row) {
    const said = row.texts.filter(Boolean);
    return this.isBusy(row) || (said.length > 0 && said.every((text) => PLACEHOLDER.test(text)));
  }

  /** The new rows at this offset, once they hold their data. */
  async *loadedRows() {
    const some = () => (this.found = this.newRows())?.length;
    if (!(await this.until(some, this.isAtEnd && this.rows.length && this.reachesEnd() ? 0 : this.lag))) {
      yield "settle";
      if (!(await this.until(some, 0)) && this.found && this.mayHaveNoMore) return [];
      if (!(await this.until(some, this.stepsBack ? 0 : FETCHING_LAG))) return this.found;
    }
    const suspects = this.suspects(this.found);
    if (!suspects.length) return this.found;
    const [place, kind] = [this.found.indexOf(suspects[0]), this.kindOf(suspects[0])];
    // Rows past the view may not be fetched until they are in it.
    if (place > 0 && suspects[0].bottom > this.view.bottom && !this.isAtEnd) return this.found.slice(0, place);
    await nextFrame().then(nextFrame);
    yield "settle";
    const isAwaited = (row) => this.isPlaceholder(row) || this.lasted.get(this.kindOf(row)) < 0;
    const isReady = () => some() && !(this.found[place] && isAwaited(this.found[place]));
    if (this.grid.canvas) await sleep(this.lag / 2);
    await this.until(isReady, FETCHING_LAG);
    const now = this.found?.[place];
    if (!now) return this.found;
    if (this.kindOf(now) !== kind) this.lasted.set(kind, -1);
    else this.lasted.set(kind, Math.max(0, this.lasted.get(kind) ?? 0) + 1);
    const waiting = this.found.findIndex(isAwaited);
    if (waiting === place) this.missing = "the rest did not load";
    return waiting < 0 ? this.found : this.found.slice(0, waiting);
  }

  /** Whether the grid keeps no room for rows after the last known one. */
  reachesEnd() {
    const last = this.rows.at(-1);
    if (!this.down || (this.indexed && last.index >= this.grid.count("row") && this.grid.count("row"))) return true;
    if (this.grid.canvas) return false;
    const { el } = last.pieces.find((piece) => encloses(this.down, piece.el)) ?? last.pieces[0];
    if (!this.isOwn) return rectOf(this.frame).top + this.frame.scrollHeight - rowRect(el).bottom < LEAST_BLANK * 3;
    return blankBelow(el, this.down) < Math.max(LEAST_BLANK * 2, last.bottom - last.top);
  }

  async *read() {
    const [deadline, { down }] = [performance.now() + LONGEST_SWEEP, this];
    if (this.across) moveScroller(this.across, ACROSS, 0);
    if (down) moveScroller(down, DOWN, this.isOwn ? 0 : this.offset + rectOf(this.frame).top - this.view.top);
    await nextFrame().then(nextFrame);
    await this.rowsAtRest();
    this.columns = Object.assign(new Columns(this.grid, this.look()), { scroller: this.across });
    const across = this.across && new ColumnSweep(this);
    for (let sliceEnd = performance.now() + SWEEP_SLICE; !this.missing; ) {
      const rows = yield* this.loadedRows();
      if (!rows?.length) {
        if (rows && !this.missing && (this.isVirtual ? this.isAtEnd && this.reachesEnd() : this.isAtEnd)) break;
        if (rows && !this.missing && this.stepFurther()) continue;
        if (!rows && this.stepBack()) continue;
        this.missing ??= rows ? "the grid drew no more when it was scrolled" : "the rows changed while they were read";
        break;
      }
      if (!this.rows.length) this.noteStart(rows[0]);
      else this.isVirtual = true;
      this.notePinned();
      if (across) await across.complete(rows);
      for (const { texts, index, y, top, bottom, pieces } of rows) {
        delete this.rows.at(-1)?.pieces;
        this.rows.push({ texts, index, y, top, bottom, pieces });
      }
      if (this.rows.length > MOST_ROWS) this.missing = TOO_MANY_ROWS;
      else if (performance.now() > deadline) this.missing = TOO_SLOW;
      if (!down) break;
      if (performance.now() > sliceEnd) {
        // Near the end, the page may be fetching more, and that must not be forgotten.
        yield spareAlong(down, DOWN) - this.offset < down.clientHeight * 5 ? "settle" : "begin";
        sliceEnd = performance.now() + SWEEP_SLICE;
      }
      this.stepOn();
    }
    return this.result();
  }

  /** Rows glide to their new places after sorting. */
  rowsAtRest() {
    const glides = this.grid.el.getAnimations({ subtree: true }).filter((glide) => isTableRow(glide.effect.target));
    return Promise.race([Promise.allSettled(glides.map((glide) => glide.finished)), sleep(glides.length && 1000)]);
  }

  noteStart(row) {
    this.indexed = this.drawn.indexed;
    this.names = this.columns.names(this.drawn);
    this.widest = Math.max(...this.drawn.moving.map(({ texts }) => texts.filter(Boolean).length));
    /** How far down the view the first row shows, clear of any header that stays. */
    this.inset = Math.max(0, row.top - this.view.top);
    this.pinned.above = this.columns.values(this.drawn.still.filter(({ top }) => top < row.top), this.drawn);
  }

  notePinned() {
    this.pinned.below = this.columns.values(this.drawn.still.slice(this.pinned.above.length), this.drawn);
  }

  stepOn() {
    const anchor = this.rows.at(this.indexed ? -1 : -2) ?? this.rows[0];
    const least = (anchor.bottom - anchor.top) / 2;
    [this.lastOffset, this.stepsBack] = [this.offset, 0];
    const y = this.rows.at(-1).y - (this.rows.at(-1).top - anchor.top > 0 ? this.rows.at(-1).top - anchor.top : 0);
    moveScroller(this.down, DOWN, Math.max(this.offset + least, Math.floor(y - this.inset) - 1));
  }

  /** A grid whose scrollbar is not to scale may have jumped past the last known row. */
  stepBack() {
    if (!this.rows.length || this.stepsBack++ >= 2) return false;
    moveScroller(this.down, DOWN, (this.lastOffset + this.offset) / 2);
    return true;
  }

  /** Whether finding no new rows is no fault: the last one fills the view, or nothing says that more should follow. */
  get mayHaveNoMore() {
    return this.rows.length > 0 && (!this.isVirtual || this.fillsView || this.reachesEnd());
  }

  get fillsView() {
    const { y, top, bottom } = this.rows.at(-1);
    return y + bottom - top >= this.offset + this.view.bottom - this.view.top - WIDEST_SEAM;
  }

  stepFurther() {
    const before = this.offset;
    if (this.mayHaveNoMore) moveScroller(this.down, DOWN, before + this.down.clientHeight / 2);
    return this.offset !== before;
  }

  result() {
    if (!this.rows.length) return { ...drawnRows(this.grid), missing: "the grid did not draw its first rows" };
    const { above, below } = this.pinned;
    const body = [...above, ...this.rows.map((row) => row.texts), ...(this.missing ? [] : below)].slice(0, MOST_ROWS);
    const rows = this.columns.inOrder([...this.names, ...body]);
    return { headers: this.names.length, rows, missing: this.missing ?? this.missingCells };
  }
}
