from tests.support.probes import in_page

# Lifts an item only after a still press, looks under the pointer in its own time, and drops where it last looked.
LIST = """<style>button { display: block; height: 60px }</style><button>Ant</button><button>Bee</button>
    <button>Cat</button><script>let pressed, lifted, over, looking;
    onpointerdown = (e) => pressed = e;
    onpointermove = (e) => {
        if (pressed && !lifted && e.timeStamp - pressed.timeStamp > 250) lifted = pressed.target;
        pressed = null;
        clearTimeout(looking);
        if (lifted) looking = setTimeout(() => over = document.elementFromPoint(e.x, e.y), 30);
    };
    onpointerup = () => { over?.after(lifted); lifted = null }</script>"""


def test_a_drag_holds_before_it_moves_and_rests_before_it_drops(computer, show):
    page = show(LIST)
    computer.drag(page.find(name="Ant"), page.find(name="Cat"))
    assert in_page(computer, "[...document.querySelectorAll('button')].map(b => b.innerText)") == ["Bee", "Cat", "Ant"]


def test_a_drag_moves_in_small_steps_along_its_line_and_ends_on_its_point(computer, show):
    show("<script>points = []; onpointermove = (e) => e.buttons && points.push([e.x, e.y])</script>")
    computer.drag((100, 50), (400, 50))
    xs, ys = zip(*in_page(computer, "points"), strict=True)
    assert (set(ys), xs[-1], list(xs)) == ({50}, 400, sorted(xs))
    assert xs[0] < 105
    assert len(set(xs)) > 15
