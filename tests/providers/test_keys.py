def test_enter_sends_a_form_that_warns_of_unsaved_edits(computer, show, site):
    page = show("""<form method=post action=/save onkeyup="dirty = true" onsubmit="dirty = false"><input name=site></form>
    <script>onbeforeunload = event => { if (dirty) event.preventDefault() }</script>""")
    assert computer.type("kettle\n", into=page.find("textbox")).dialog is None
    assert [hit.body for hit in site.hits if hit.path == "/save"] == ["site=kettle"]
