import pytest

from policy.checkout.receipt import order_code
from tests.support.marked import read

CHECKOUT = read(
    '<p>Basket B7731</p><form method="post" action="/buy"><button>Seal the deal</button></form>'
).page


@pytest.mark.parametrize(
    ("html", "code"),
    [
        ("<h1>Lovely</h1><p>Basket B7731</p><p>Jot down your number, ZK4P9T.</p>", "ZK4P9T"),
        (
            '<p>Reference 88120</p><form method="post" action="/x"><button>Release seats</button></form>',
            "88120",
        ),
        ("<p>Your order is in basket B7731</p>", ""),
        ("<p>Your card was declined. Reference E5521X</p>", ""),
        ("<p>Order A1234</p><p>Order B5678</p>", ""),
        ('<p>Order A1234</p><form method="post" action="/pay"><input name="card"></form>', ""),
        ('<p>Order A1234</p><form method="post" action="/buy"><button>Seal the deal</button></form>', ""),
        ('<p>Order A1234</p><a href="/pay">Continue to payment</a>', ""),
    ],
)
def test_an_unlabelled_code_must_be_new_alone_and_on_a_page_that_asks_for_nothing(html, code):
    assert order_code(read(html), CHECKOUT) == code


def test_a_page_that_answered_no_purchase_needs_a_labelled_code():
    assert order_code(read("<p>Order A1234</p>"), None) == ""
    assert order_code(read('<p data-role="code">Order A1234</p>'), None) == "A1234"


def test_of_two_labelled_codes_the_new_one_is_the_orders():
    html = '<p data-role="code">B7731</p><p data-role="code">QW-4410</p>'
    assert order_code(read(html), CHECKOUT) == "QW-4410"
