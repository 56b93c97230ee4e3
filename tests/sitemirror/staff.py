"""A member of staff at Flask's test client."""

import io

from selectolax.lexbor import LexborHTMLParser

from tests.sitemirror.visitor import HEADER, csv_of


class Staff:
    def __init__(self, app):
        self.client = app.test_client()
        self.open("/staff").post("/staff/login", password="open sesame")

    def open(self, path, **query):
        return self._show(self.client.get(path, query_string=query or None, follow_redirects=True))

    def post(self, path, **fields):
        return self._show(self.client.post(path, data={"csrf": self.csrf, **fields}, follow_redirects=True))

    def upload(self, *rows, header=HEADER, **fields):
        file = (io.BytesIO(csv_of(*rows, header=header)), "<april>.csv")
        return self.post("/staff/listings", file=file, **fields)

    def submit(self, selector, **changes):
        """The form as the page has it, but for the changes."""
        form = self.page.css_first(selector)
        boxes = "input:not([type=checkbox]), input[checked]"
        fields = {field.attrs["name"]: field.attrs.get("value", "on") or "" for field in form.css(boxes)}
        for select in form.css("select"):
            option = select.css_first("[selected]") or select.css_first("option")
            fields[select.attrs["name"]] = option.attrs["value"] or ""
        return self.post(form.attrs.get("action", self.url), **fields | changes)

    def publish(self, matches=None):
        return self.submit(
            "[action$=publish]", **{f"match:{old}": new for old, new in (matches or {}).items()}
        )

    def texts(self, selector):
        return [" ".join(node.text().split()) for node in self.page.css(selector)]

    def _show(self, response):
        self.status, self.html, self.url = response.status_code, response.text, response.request.full_path
        self.page = LexborHTMLParser(response.text)
        self.text = self.texts("body")[0]
        if token := self.page.css_first("[name=csrf]"):
            self.csrf = token.attrs["value"]
        return self
