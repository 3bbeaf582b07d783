"""What is sent of a project's other files."""

import pytest

from tests.projects import context_in
from thoughtls.strategies.reason.links import footer, linked

# The line with 777 is needed. One with 999 is a namesake's, and must not be sent.
PROJECTS = {
    "python: a re-export under another name, then a constant": {
        "app/main.py": "from shop import charge\ndef f():\n    ‸charge()\n",
        "shop/__init__.py": "from .pay import (\n    bill as charge,  # old name\n)\n",
        "shop/pay.py": "from . import rates\ndef bill():\n    return rates.RATE\n",
        "shop/rates.py": "RATE = 777\n",
        "old/rates.py": "RATE = 999\ndef charge(): return 999\n",
    },
    "python: a star, and a method inherited twice": {
        "p/__init__.py": "",
        "p/c.py": "from p.b import *\nclass C(B):\n    def f(self):\n        ‸self.size()\n",
        "p/b.py": "import p.a\nclass B(p.a.Base): pass\n",
        "p/a.py": "class Other:\n    def size(self): 999\nclass Base:\n    def size(self): 777\n",
    },
    "python: a library is not a package's file of that name": {
        "p/__init__.py": "",
        "p/a.py": "import json\nfrom .b import N\ndef f():\n    ‸json.dumps(N)\n",
        "p/b.py": "N = 777\n",
        "p/json.py": "def dumps(x): 999\n",
    },
    "python: a field's class": {
        "a.py": "from b import Disk\nclass A:\n    def __init__(self):\n        self.x = Disk()\n"
        "    def f(self):\n        ‸self.x.save()\n",
        "b.py": "class Disk:\n    def save(self): 777\n",
        "c.py": "class Cloud:\n    def save(self): 999\n",
    },
    "python: a caller": {
        "a.py": "def scale(by):\n    ‸return 2 * by\n",
        "b.py": "from a import scale\ndef g():\n    scale(777)\n",
        "c.py": "from lib import scale\ndef g():\n    scale(999)\n",
    },
    "javascript: assigned functions": {
        "a.js": "var u = require('./u');\nres.json = function () {\n  ‸this.header(u.tag);\n};\n"
        "res.set =\nres.header = function () {\n  return u.size();\n};\n",
        "u.js": "exports.size = function () { return 777 };\nexports.big = () => 999;\n",
    },
    "javascript: a default export, and JSON": {
        "a.js": "import go from './lib';\nfunction f() {\n  ‸go();\n}\n",
        "lib/index.js": "const c = require('../c.json');\nexport default function run() { c.n }\n",
        "c.json": '{"n": 777}\n',
        "z.js": "export function go() { return 999 }\n",
    },
    "javascript: a setting's key": {
        "a.js": "function f() {\n  ‸app.get('view depth');\n}\n",
        "b.js": "function init() {\n  app.set('view depth', 777);\n}\n",
    },
    "typescript: an alias, a barrel and a compiled name": {
        "src/a.ts": "import { type T, cap as top } from '@/lib';\nfunction f() {\n  ‸top();\n}\n",
        "src/lib/index.ts": "export * from './x.js';\nexport * from './y.js';\n",
        "src/lib/x.ts": "export const top = () => 999;\n",
        "src/lib/y.ts": "const most = () => 777;\nexport { most as cap };\n",
    },
    "go": {
        "cmd/a.go": 'package a\nimport "example.com/m/store"\nfunc f() {\n\t‸store.Open()\n}\n',
        "store/open.go": "package store\nfunc Open() int { return limit }\n",
        "store/limit.go": "package store\nconst limit = 777\n",
        "net/open.go": "package net\nfunc Open() int { return 999 }\n",
    },
    "java": {
        "a/A.java": "import b.Base;\nclass A extends Base {\n  int f() {\n    ‸size();\n  }\n}\n",
        "b/Base.java": "class Base {\n  int size() { return Limits.MAX; }\n}\n",
        "b/Limits.java": "class Limits {\n  static final int MAX = 777;\n}\n",
        "c/Base.java": "class Base {\n  int size() { return 999; }\n}\n",
    },
    "kotlin": {
        "a/A.kt": "import b.Repo\nclass A(val repo: Repo) {\n  fun f() {\n"
        "    ‸repo.load()\n  }\n}\n",
        "b/Repo.kt": "class Repo : Base() {\n}\n",
        "b/Base.kt": "open class Base {\n  fun load() = MAX\n  companion object {\n"
        "    const val MAX = 777\n  }\n}\n",
        "c/Cache.kt": "class Cache {\n  fun load() = 999\n}\n",
    },
    "c#: an interface's implementation": {
        "A.cs": "namespace N;\nclass A {\n  IRepo _repo;\n  int F() {\n"
        "    ‸_repo.Load();\n  }\n}\n",
        "IRepo.cs": "namespace N;\ninterface IRepo {\n  int Load();\n}\n",
        "Repo.cs": "namespace N {\nclass Repo : IRepo {\n  public int Load() => Size;\n"
        "  public int Size { get; } = 777;\n}\n}\n",
        "Cache.cs": "class Cache {\n  public int Load() => 999;\n}\n",
    },
    "php": {
        "src/A.php": "<?php\nuse App\\Db\\Repo;\nclass A {\n  function f(Repo $repo) {\n"
        "    ‸$repo->load();\n  }\n}\n",
        "src/Db/Repo.php": "<?php\nclass Repo {\n  use Sized;\n"
        "  function load() { return $this->size(); }\n}\n",
        "src/Db/Sized.php": "<?php\ntrait Sized {\n  function size() { return 777; }\n}\n",
        "src/Cache.php": "<?php\nclass Cache {\n  function load() { return 999; }\n}\n",
    },
    "shell": {
        "a.sh": '. "$(dirname "$0")/lib/net.sh"\nmain() {\n  ‸fetch x\n}\n',
        "lib/net.sh": 'TRIES=777\nfetch() { curl --retry "$TRIES"; }\n',
        "old.sh": "fetch() { echo 999; }\n",
    },
    "ruby": {
        "a.rb": "class A < Base\n  def f\n    ‸size\n  end\nend\n",
        "base.rb": "class Base\n  def initialize\n    @n = 777\n  end\n"
        "  def size\n    @n\n  end\nend\n",
    },
    "rust": {
        "src/a.rs": "use crate::net::{self, Pool};\nfn f() {\n  ‸Pool::new();\n}\n",
        "src/net/mod.rs": "pub struct Pool;\nimpl Pool {\n  pub fn new() { 777 }\n}\n",
        "src/b.rs": "impl Queue {\n  pub fn new() { 999 }\n}\n",
    },
    "c": {
        "a.c": '#include "b.h"\nint f(void) {\n  return ‸size();\n}\n',
        "b.h": "#define MAX 777\nint size(void);\n",
        "b.c": '#include "b.h"\nint size(void) { return MAX; }\n',
    },
    "lua": {
        "lua/p/a.lua": 'local u = require("p.util")\nlocal function f()\n  ‸u.size()\nend\n',
        "lua/p/util.lua": "local M = {}\nfunction M.size() return 777 end\nreturn M\n",
        "lua/q/util.lua": "local M = {}\nfunction M.size() return 999 end\nreturn M\n",
    },
}
SHOP = {
    "shop/cart.py": "from shop.tax import tax\n\ndef total(price):\n"
    "    return price + tax(price)\n",
    "shop/tax.py": "def tax(price):\n    rate = 0.2\n    return price * rate\n",
    "shop/mail.py": "def send_receipt(order):\n    smtp.deliver(order.address, retries=777)\n",
    "tests/test_mail.py": "def test_send_receipt_is_delivered():\n    assert 999\n",
}
IN_CART = SHOP | {"shop/cart.py": SHOP["shop/cart.py"].replace("return", "‸return")}


@pytest.mark.parametrize("slow", [False, True])
@pytest.mark.parametrize("name", PROJECTS)
def test_a_name_is_followed_to_its_own_definition(tmp_path, name, slow):
    context = context_in(tmp_path, PROJECTS[name], slow=slow)
    assert "777" in context.text and "999" not in context.text


def test_line_ends_and_a_byte_order_mark_change_nothing(tmp_path):
    saved = IN_CART | {"shop/tax.py": "\ufeff" + SHOP["shop/tax.py"].replace("\n", "\r\n")}
    assert context_in(tmp_path / "a", saved).text == context_in(tmp_path / "b", IN_CART).text


def test_imports_and_bases_that_go_round_in_a_circle_end(tmp_path):
    files = {
        "a.py": "from b import *\nclass A(B):\n    def f(self):\n        ‸self.g(h())\n",
        "b.py": "from a import *\nclass B(A): pass\n",
    }
    assert "def f" in context_in(tmp_path, files).text


@pytest.mark.parametrize("question", ["Where are receipts sent?", "What does send_receipt do?"])
def test_code_is_found_without_a_file(tmp_path, question):
    context = context_in(tmp_path, SHOP, question)
    assert context.focus is None and context.sent[0].file.name == "shop/mail.py"


@pytest.mark.parametrize(
    "question",
    [
        "What changed between Postgres 15 and 16?",
        "We order 3 pens at a price of 2 dollars each. What is the total?",
        "Where is the Eiffel Tower?",
    ],
)
def test_a_general_question_is_sent_no_code(tmp_path, question):
    assert context_in(tmp_path, SHOP, question) is None


@pytest.mark.parametrize(
    "frame",
    [
        '  File "/srv/app/shop/mail.py", line 2, in f',
        '  File "C:\\app\\shop\\mail.py", line 40, in f\n'
        "    smtp.deliver(order.address, retries=777)",
        "    at f (file:///srv/shop/mail.py:2:7)",
        "\tat shop.Mail.f(mail.py:2)",
        "#0 /var/www/shop/mail.py(2): f()",
        "   at Shop.F() in /src/shop/mail.py:line 2",
    ],
)
def test_the_frames_of_a_stack_trace_are_read(tmp_path, frame):
    assert "777" in context_in(tmp_path, IN_CART, f"Why?\n{frame}\nKeyError").text


def test_a_librarys_frame_is_not_taken_for_the_projects_file(tmp_path):
    trace = 'Why?\n  File "/venv/site-packages/django/mail.py", line 2, in f'
    assert "777" not in context_in(tmp_path, IN_CART, trace).text


def test_names_that_were_not_found_are_named(tmp_path):
    text = "import os\nfrom .gone import fee\nfrom .b import N, sin\ndef f(g):\n"
    files = {
        "a.py": text + "    ‸fee(len(os.getcwd()), g(), sin(N))\n",
        "b.py": "N = 1\nfrom math import sin\n",
    }
    context = context_in(tmp_path, files, "Is it like `old_fee`?")
    assert context.not_found == ["old_fee", "fee"]
    assert footer(context)[0] == "not found, so not read: `old_fee`, `fee`"


def test_a_follow_up_adds_only_what_is_new(tmp_path):
    first = context_in(tmp_path, IN_CART)
    changed = IN_CART | {"shop/tax.py": "\n" * 9 + SHOP["shop/tax.py"]}
    assert context_in(tmp_path, changed, "Are you sure?", earlier=first).text == ""
    second = context_in(tmp_path, changed, "And send_receipt?", earlier=first)
    assert "777" in second.text and "rate" not in second.text
    assert second.sent[: len(first.sent)] == first.sent


@pytest.mark.parametrize(
    ("answer", "target"),
    [
        ("See line 3.", "cart.py#L3"),
        ("See line 2.", "tax.py#L2"),
        ("See line 3 of `tax.py`.", "tax.py#L3"),
        ("In shop/tax.py, line 3 does.", "tax.py#L3"),
        ("See `shop/tax.py:3`.", "tax.py#L3"),
        ("It sets `rate = 0.2`.", "tax.py#L2"),
        ("See line 3 of `mail.py`.", None),
        ("See line 3 of `rules.md`.", None),
        ("See line 90.", None),
        ("```\nline 3\n```", None),
    ],
)
def test_a_link_goes_to_the_file_that_is_meant(tmp_path, answer, target):
    shown = linked(answer, context_in(tmp_path, IN_CART))
    assert f"]({tmp_path.as_uri()}/shop/{target})" in shown if target else shown == answer
