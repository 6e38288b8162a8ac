//! `query "my changes"`: what changed, what that broke, and what else must follow.

use crate::support::{Project, assert_has, assert_lacks, tokens};

pub const SHOP: &str = r#"
    //- pyproject.toml
    [project]
    name = "shop"
    [tool.pytest.ini_options]
    //- shop/__init__.py
    //- shop/rates.py
    RATE = 0.2
    //- shop/tax.py
    from shop.rates import RATE

    def add_tax(price):
        """A price with its tax."""
        taxed = price * (1 + RATE)
        return taxed

    def round_price(price, digits):
        cents = price * 10 ** digits
        whole = int(cents + 0.5)
        return whole / 10 ** digits
    //- shop/basket.py
    from shop.tax import add_tax

    def total(prices):
        return sum(add_tax(price) for price in prices)
    //- shop/orders.py
    from shop.basket import total

    def place(prices):
        return {"due": total(prices)}
    //- shop/invoice.py
    from shop.tax import round_price

    def line(price):
        return str(round_price(price, 2))

    def exact(price):
        return str(round_price(price, digits=4))
    //- tests/test_basket.py
    from shop.basket import total

    def test_total():
        assert total([10]) == 12
    //- tests/test_invoice.py
    from shop.invoice import line

    def test_line():
        assert line(1) == "1.0"
"#;

pub fn shop() -> Project {
    let project = Project::new(SHOP);
    project.commit("Open the shop");
    project
}

pub fn my_changes(project: &Project) -> String {
    project.ok(&["query", "my changes"])
}

#[test]
fn a_changed_body_gives_its_users_nearest_first_and_its_tests() {
    let project = shop();
    project.replace("shop/tax.py", "return taxed", "return max(taxed, 0)");
    let text = my_changes(&project);
    assert_has(
        &text,
        &[
            "Changed: 1 definition in 1 file, against HEAD",
            "- shop/tax.py: #add_tax :3-6 (body)",
            "Used by:\n- shop/basket.py:4 total (uses add_tax)\nAnd through those, nearest first:\n- shop/orders.py:4 place",
            "Run: pytest tests/test_basket.py",
            "- tests/test_basket.py:4 reaches add_tax through total",
        ],
    );
    assert_lacks(&text, &["round_price", "Left behind"]);
    assert_eq!(project.hits(&["my changes"])[0], "shop/tax.py");
}

#[test]
fn code_outside_any_definition_affects_the_files_that_use_its_own() {
    let project = shop();
    project.write("shop/tax.py", project.read("shop/tax.py") + "print(RATE)\n");
    assert_has(
        &my_changes(&project),
        &["Files that use shop/tax.py: shop/basket.py, shop/invoice.py"],
    );
}

#[test]
fn staged_unstaged_new_and_deleted_files_all_count() {
    let project = shop();
    project.write("poetry.lock", "one");
    project.write(".gitignore", "out/\n");
    project.commit("Lock");
    project.replace("shop/rates.py", "0.2", "0.25");
    project.git(&["add", "-A"]);
    project.replace("shop/orders.py", "due", "owed");
    project.write("shop/refunds.py", "def refund():\n    pass\n");
    project.write("poetry.lock", "two");
    project.write("out/built.py", "def built():\n    pass\n");
    std::fs::remove_file(project.path("shop/basket.py")).unwrap();
    let text = my_changes(&project);
    assert_has(
        &text,
        &[
            "- shop/rates.py: #RATE :1 (was `RATE = 0.2`)",
            "- shop/orders.py: #place :3-4 (body)",
            "- shop/refunds.py (new file): #refund :1-2",
            "- shop/basket.py (deleted): #total",
            "- poetry.lock",
            "shop/basket.py is gone, and still imported: shop/orders.py:1, tests/test_basket.py:1",
        ],
    );
    assert_lacks(&text, &["built"]);
}

#[test]
fn a_rename_lists_the_uses_of_the_old_name_until_they_follow() {
    let project = shop();
    project.replace("shop/tax.py", "def round_price", "def to_cents");
    assert_has(
        &my_changes(&project),
        &[
            "#to_cents :8-11 (renamed from round_price)",
            "round_price is gone from shop/tax.py, and still named: shop/invoice.py:1, 4, 7",
        ],
    );
    project.replace("shop/invoice.py", "import round_price", "import to_cents");
    project.replace(
        "shop/invoice.py",
        "round_price(price, 2)",
        "to_cents(price, 2)",
    );
    assert_has(&my_changes(&project), &["still named: shop/invoice.py:7\n"]);
    project.replace("shop/invoice.py", "round_price", "to_cents");
    assert_lacks(&my_changes(&project), &["Left behind"]);
}

#[test]
fn overloads_that_are_renamed_together_are_one_definition() {
    let project = shop();
    let overload = |kind: &str| format!("@overload\ndef round_price(price: {kind}, digits): ...\n");
    let overloads = overload("int") + &overload("float") + "def round_price";
    project.replace("shop/tax.py", "def round_price", &overloads);
    project.commit("Type the rounding");
    let tax = project.read("shop/tax.py");
    project.write("shop/tax.py", tax.replace("round_price", "to_cents"));
    let text = my_changes(&project);
    assert_has(
        &text,
        &["1 definition in", "still named: shop/invoice.py:1, 4, 7\n"],
    );
}

#[test]
fn a_name_that_still_means_something_is_not_left_behind() {
    let project = shop();
    let tax = project.read("shop/tax.py");
    let (kept, moved) = tax.split_at(tax.find("def round_price").unwrap());
    project.write("shop/money.py", moved);
    project.write(
        "shop/tax.py",
        format!("from shop.money import round_price\n{kept}"),
    );
    let text = my_changes(&project);
    assert_has(&text, &["#round_price :1-4 (moved from shop/tax.py)"]);
    assert_lacks(&text, &["Left behind", "removed"]);

    std::fs::remove_file(project.path("shop/money.py")).unwrap();
    project.write("shop/tax.py", kept);
    project.replace("shop/invoice.py", "from shop.tax", "from prices");
    let text = my_changes(&project);
    assert_has(&text, &["#round_price (removed)"]);
    assert_lacks(&text, &["Left behind"]);
}

#[test]
fn a_moved_file_is_one_line_and_its_old_importers_are_listed() {
    let project = shop();
    project.git(&["mv", "shop/tax.py", "shop/duty.py"]);
    project.replace("shop/basket.py", "shop.tax", "shop.duty");
    let text = my_changes(&project);
    assert_has(
        &text,
        &[
            "- shop/duty.py (moved from shop/tax.py)\n",
            "shop/tax.py is gone, and still imported: shop/invoice.py:1\n",
        ],
    );
    assert_lacks(&text, &["deleted", "(new file)"]);
}

#[test]
fn only_calls_that_no_longer_suit_the_parameters_are_listed() {
    let cases = [
        ("price, digits, mode", Some("shop/invoice.py:4, 7\n")),
        ("price, places", Some("shop/invoice.py:7\n")),
        ("price, *, digits", Some("shop/invoice.py:4\n")),
        ("digits, price", Some("shop/invoice.py:4, 7\n")),
        ("price, digits, mode=None", None),
        ("price: float, digits: int", None),
    ];
    let project = shop();
    let tax = project.read("shop/tax.py");
    for (parameters, places) in cases {
        project.write("shop/tax.py", tax.replace("price, digits", parameters));
        let text = my_changes(&project);
        assert_has(&text, &["(was `def round_price(price, digits)`)"]);
        match places {
            Some(places) => {
                assert_has(&text, &[&format!("still gets its old arguments: {places}")])
            }
            None => assert_lacks(&text, &["Left behind"]),
        }
    }
}

#[test]
fn uses_left_behind_are_found_in_other_languages() {
    let project = Project::new(
        r#"
        //- go.mod
        module oven
        //- heat.go
        package oven
        func Heat(degrees int) {}
        func Cool() {}
        //- bake.go
        package oven
        func Bake() {
            Heat(200)
            Cool()
        }
        //- web/tray.ts
        export class Tray {
          slide(to: number) {}
          lift() {}
        }
        //- web/page.ts
        import { Tray } from "./tray";
        export function draw(tray: Tray) {
          tray.slide(1);
          tray.lift();
        }
        "#,
    );
    project.commit("Start");
    project.write(
        "heat.go",
        "package oven\nfunc Heat(degrees, minutes int) {}\n",
    );
    project.write(
        "web/tray.ts",
        "export class Tray {\n  slide(from: number, to: number) {}\n}\n",
    );
    assert_has(
        &my_changes(&project),
        &[
            "Cool is gone from heat.go, and still named: bake.go:4",
            "still gets its old arguments: bake.go:3",
            "Tray.lift is gone from web/tray.ts, and still named: web/page.ts:4",
            "still gets its old arguments: web/page.ts:3",
        ],
    );
}

#[test]
fn comments_and_layout_affect_nobody_but_indentation_may() {
    let project = shop();
    project.replace("shop/tax.py", "A price with", "One price with");
    project.replace(
        "shop/tax.py",
        "int(cents + 0.5)",
        "int(\n        cents + 0.5,\n    )",
    );
    let text = my_changes(&project);
    assert_has(
        &text,
        &[
            "#add_tax :3-6 (comments or layout)",
            "#round_price :8-13 (comments or layout)",
        ],
    );
    assert_lacks(&text, &["Used by"]);

    project.write(
        "shop/loop.py",
        "def f(a):\n    if a:\n        g()\n        h()\n",
    );
    project.commit("Loop");
    project.replace("shop/loop.py", "        h()", "    h()");
    assert_has(&my_changes(&project), &["#f :1-4 (body)"]);
}

#[test]
fn only_what_this_change_made_stale_is_listed() {
    let project = shop();
    project.save(
        "concepts/tax",
        "Tax is a fifth of the price.[^1] A total sums the prices.[^2]\n\n[^1]: shop/tax.py#add_tax\n[^2]: shop/basket.py#total",
    );
    project.replace("shop/basket.py", "sum(", "max(");
    project.commit("Write of tax");
    project.replace("shop/rates.py", "0.2", "0.25");
    for arguments in [
        &["query", "my changes"][..],
        &["query", "my changes in shop/rates.py"],
    ] {
        let text = project.ok(arguments);
        assert_has(
            &text,
            &[
                "Now STALE:\n- wiki/concepts/tax.md:",
                "\"Tax is a fifth of the price.\" (RATE changed)",
            ],
        );
        assert_lacks(&text, &["A total sums"]);
    }
}

/// Its README names `round_price`, and a function that went in an earlier commit.
pub fn documented_shop() -> Project {
    let project = shop();
    project.write(
        "shop/coupons.py",
        "def apply_coupon(price):\n    return price\n",
    );
    project.write(
        "README.md",
        "# Shop\n\nCall `round_price` last.\n\nCall `apply_coupon` first.\n\n`round_price` rounds up.\n",
    );
    project.commit("Add coupons");
    project.write("shop/coupons.py", "COUPONS = []\n");
    project.commit("Drop coupons");
    project
}

#[test]
fn the_lines_of_docs_that_this_change_made_false_are_listed() {
    let project = documented_shop();
    project.replace("shop/tax.py", "def round_price", "def to_cents");
    project.replace("shop/invoice.py", "round_price", "to_cents");
    let text = my_changes(&project);
    assert_has(
        &text,
        &["Now STALE:\n- README.md:3, 7: `round_price` was renamed to `to_cents`"],
    );
    assert_lacks(&text, &["apply_coupon"]);
    assert_lacks(
        &project.ok(&["query", "my changes in shop/invoice.py"]),
        &["STALE"],
    );

    project.commit("Rename");
    assert_has(
        &project.ok(&["query", "--since", "HEAD~1"]),
        &["README.md:3, 7"],
    );
}

#[test]
fn a_file_that_nearly_always_changes_too_is_named_until_it_has() {
    let project = shop();
    for rate in 3..8 {
        project.write("shop/rates.py", format!("RATE = 0.{rate}\n"));
        project.write("web/prices.json", format!("{{\"rate\": 0.{rate}}}\n"));
        project.write("notes.txt", format!("{}\n", rate / 5));
        project.commit("Raise the rate");
    }
    project.write("shop/rates.py", "RATE = 0.9\n");
    let text = my_changes(&project);
    assert_has(
        &text,
        &["and has not:\n- web/prices.json, in 5 of the last 6 commits to shop/rates.py"],
    );
    assert_lacks(&text, &["notes.txt"]);
    project.write("web/prices.json", "{\"rate\": 0.9}\n");
    assert_lacks(&my_changes(&project), &["and has not"]);
}

#[test]
fn a_loose_wording_means_the_change_only_while_there_is_one() {
    let project = shop();
    project.write("shop/compare.py", "def diff(a, b):\n    return a - b\n");
    project.commit("Compare prices");
    assert_has(&project.ok(&["query", "what changed"]), &["Latest commits"]);
    assert_has(
        &my_changes(&project),
        &["No change against HEAD", "give `since`"],
    );

    project.replace("shop/tax.py", "return taxed", "return 0");
    for question in [
        "what changed",
        "which tests should I run?",
        "did I break anything",
    ] {
        assert_has(
            &project.ok(&["query", question]),
            &["#add_tax :3-6 (body)", "Run: pytest"],
        );
    }
    for question in ["diff", "callers of diff", "what changed recently"] {
        assert_lacks(&project.ok(&["query", question]), &["against HEAD"]);
    }
    let both = project.ok(&["query", "what changed in shop/tax.py"]);
    assert_has(
        &both,
        &["#add_tax :3-6 (body)", "Latest commits to shop/tax.py"],
    );
    let unused = project.ok(&["query", "round_price", "--since", "main"]);
    assert_has(&unused, &["`since` is not used"]);
}

#[test]
fn any_budget_is_kept_and_a_long_section_leaves_room_for_the_tests() {
    let project = shop();
    project.replace("shop/tax.py", "return taxed", "return 0");
    for number in 0..30 {
        project.write(
            &format!("shop/extra_{number}.py"),
            format!("def extra_{number}():\n    pass\n"),
        );
    }
    for budget in [50, 120, 400] {
        let text = project.ok(&["query", "my changes", "--budget", &budget.to_string()]);
        assert!(tokens(&text) * 85 <= budget * 100, "{text}");
        assert_has(&text, &["raise budget"]);
    }
    assert_has(
        &project.ok(&["query", "my changes", "--budget", "400"]),
        &["Run: pytest"],
    );
}

#[test]
fn how_to_add_something_finds_the_commit_that_did_with_its_files() {
    let project = shop();
    project.write("shop/gateways/card.py", "def charge_card():\n    pass\n");
    project.write("shop/registry.py", "GATEWAYS = ['card']\n");
    project.write("tests/test_card.py", "def test_card():\n    pass\n");
    project.commit("Start on payments");
    project.write(
        "shop/gateways/voucher.py",
        "def charge_voucher():\n    pass\n",
    );
    project.write("shop/registry.py", "GATEWAYS = ['card', 'voucher']\n");
    project.commit("Support vouchers");
    project.write("README.md", "# Shop\n\nA gateway takes a payment.\n");
    project.commit("Add a note on each gateway");
    project.replace("shop/gateways/card.py", "pass", "return 1");
    project.commit("Add a result to the card gateway");
    for question in [
        "how do I add a gateway?",
        "Add a gateway for gift cards",
        "what does it take to write a new gateway for bank transfers",
    ] {
        assert_has(
            &project.ok(&["query", question]),
            &["Support vouchers\n- created: shop/gateways/voucher.py\n- changed: shop/registry.py"],
        );
    }
    assert_lacks(
        &project.ok(&["query", "how do I add an invoice line"]),
        &["Done before"],
    );
}

#[test]
fn a_renamed_name_that_a_template_still_has_is_left_behind() {
    let project = shop();
    project.write("shop/price.html", "<b>{{ round_price(price) }}</b>\n");
    project.commit("Add a template");
    project.replace("shop/tax.py", "round_price", "rounded");
    assert_has(
        &project.ok(&["query", "my changes"]),
        &["shop/price.html:1"],
    );
}

#[test]
fn the_pages_of_a_new_wiki_are_only_counted() {
    let project = shop();
    project.ok(&["init"]);
    project.replace("shop/rates.py", "0.2", "0.3");
    let text = project.ok(&["query", "my changes"]);
    assert_has(&text, &["pages of the wiki", "shop/rates.py"]);
    assert_lacks(&text, &["wiki/index.md"]);
}
