import aci_sdk as aci


def test_prices_follow_the_seed(shop):
    first = shop.products
    shop.reset(1)
    assert [p.price for p in shop.products] != [p.price for p in first]
    shop.reset(0)
    assert shop.products == first


def test_a_customer_signs_in_orders_two_mugs_and_finds_the_order(computer, shop):
    page = computer.navigate(f"{shop.url}/orders")
    computer.type("demo", into=page.find("textbox", "User name"))
    page = computer.type("wrong\n", into=page.find("textbox", "Password"))
    assert "don’t match" in page.text
    computer.type("demo", into=page.find("textbox", "User name"))
    page = computer.type("demo-password\n", into=page.find("textbox", "Password"))
    computer.click(page.find("link", "Price list"))
    page = computer.click(computer.observe(scope="page").find("link", "Vale Mug"))
    page = computer.type("2\n", into=page.find("spinbutton"))
    page = computer.click(page.find("link", "Checkout"))
    computer.select(page.find("combobox", "Delivery"), "Evening")
    computer.type("<b>2 Road</b>", into=page.find("textbox", "Address"))
    page = computer.click(page.find("button", "Place order"))
    [order] = shop.orders
    assert ([item.name for item in order.items], order.delivery, order.user) == (["Vale Mug"] * 2, "Evening", "demo")
    assert "<b>2 Road</b>" in page.text
    assert f"{order.total:.2f}" in computer.click(page.find("link", "Orders")).text
    shop.reset()
    assert shop.orders == []


def test_the_scripted_approver_says_that_it_is_one(capsys):
    assert aci.demo.approver()(None).approved
    assert "scripted approver" in capsys.readouterr().out
