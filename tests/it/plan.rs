//! The plan, the pages that it asks for, and their diagrams.

use crate::generate::with;
use crate::model::{Endpoint, says};
use crate::server::Server;
use crate::support::*;

const SHOP: &str = r#"
    //- pyproject.toml
    [project]
    name = "shop"
    [project.scripts]
    shop = "shop.main:main"
    //- README.md
    # Shop

    Shop is a small store.
    //- shop/main.py
    from shop.orders import place_order

    def main():
        place_order("kettle")

    if __name__ == "__main__":
        main()
    //- shop/orders.py
    from shop.payments import Gateway

    def place_order(item):
        return Gateway().charge_card(item)
    //- shop/payments.py
    MAX_TRIES = 3

    class Gateway:
        def charge_card(self, item):
            for _ in range(MAX_TRIES):
                self.send_charge(item)

        def send_charge(self, item):
            return f"/charges/{item}"
    //- tests/test_orders.py
    from shop.orders import place_order

    def test_an_order_is_charged():
        item = "kettle"
        result = place_order(item)
        assert result is None
"#;

const PLAN: &str = "## Flows
- [Placing an order](flows/ordering.md): How an order is paid. Start from `shop/orders.py#place_order`.
## Concepts
- [Payments](concepts/payments.md): What the gateway does. Start from `shop/payments.py`.
- [Overview](overview.md): What the shop is.";

const DIAGRAM: &str = "```mermaid\nflowchart TD\n  first_step[\"place_order()\"] --> b[\"Gateway.charge_card()\"]\n```";

/// Large enough for a plan.
fn shop() -> Project {
    let project = Project::new(SHOP);
    let widgets = (0..800).map(|at| format!("def widget{at}():\n    return {at}\n"));
    project.write("widgets/all.py", widgets.collect::<String>());
    project
}

fn planned_shop() -> Project {
    let project = shop();
    project.save_plan(PLAN);
    project
}

fn listed_tasks(project: &Project) -> String {
    project.ok(&["ingest", "sync"])
}

#[test]
fn the_plan_comes_first_and_then_only_its_pages_are_asked_for() {
    let (id, text) = shop().task(&["--budget", "9000"]);
    assert!(id.starts_with("explain:plan@"), "{id}");
    let calls =
        "shop/main.py#main\n shop/orders.py#place_order\n  shop/payments.py#Gateway.charge_card";
    assert_has(&text, &["Shop is a small store", calls]);

    let project = planned_shop();
    let tasks = "explain:flows/ordering, explain:concepts/payments, explain:overview\n3 tasks";
    assert_has(&listed_tasks(&project), &[tasks]);
    assert_eq!(project.findings(), "");
    assert_has(
        &project.task(&[]).1,
        &["same time: explain:concepts/payments, explain:overview"],
    );
    assert_lacks(
        &project.hits(&["how an order is paid"]).concat(),
        &["plan.md"],
    );
}

#[test]
fn a_plan_that_a_person_edits_is_respected() {
    let project = planned_shop();
    let edited = "---\r\ntype: wiki-plan\r\n---\r\n## Main flows\r\n1. **Card charges**: when it\r\n   retries\r\n\
                  ## Concepts\r\n* [ ] [[Café Orders]]\r\n- ~~Payments~~\r\n- [Out](../../x.md)\r\n- [Log](log.md)\r\n\
                  ## Left out\r\n- Widgets\r\n";
    project.write("wiki/plan.md", edited);
    let tasks = "explain:flows/card-charges, explain:concepts/café-orders\n2 tasks";
    assert_has(&listed_tasks(&project), &[tasks]);
    let text = project.task(&["Card charges"]).1;
    assert_has(&text, &["when it retries", "def charge_card"]);
}

#[test]
fn a_flows_task_holds_its_code_an_example_the_reasons_and_the_other_pages() {
    let project = planned_shop();
    project.write(
        "shop/orders.py",
        project.read("shop/orders.py") + &"\n".repeat(200),
    );
    project.commit("Charge at once\n\nA queue lost orders, because nothing drained it at night.");
    project.replace("shop/orders.py", "(item):", "(item: str):");
    project.commit("Fix lint and typing");
    let text = project.task(&["flows/ordering", "--budget", "9000"]).1;
    assert_has(
        &text,
        &[
            "shop/payments.py#Gateway.send_charge\n```\ndef send_charge",
            "MAX_TRIES = 3",
            "def test_an_order_is_charged",
            "A queue lost orders",
            "[[concepts/payments|Payments]] What the gateway does.",
        ],
    );
    assert_lacks(&text, &["Fix lint", "widget1"]);
}

#[test]
fn a_link_to_a_page_of_the_plan_is_broken_only_once_that_is_given_up() {
    let project = planned_shop();
    let content = "The shop sells kettles and other small things for the kitchen, and takes each payment through its own [[Payments|gateway]] at once.[^1]\n\n[^1]: shop/orders.py#place_order";
    project.save("overview", content);
    assert_has(
        &project.read("wiki/overview.md"),
        &[
            "description: What the shop is.",
            "[gateway](concepts/payments.md)",
        ],
    );
    assert_lacks(
        &(project.findings() + &listed_tasks(&project)),
        &["broken-link", "enrich", "schema"],
    );
    project.ok(&["ingest", "finish", "explain:concepts/payments"]);
    assert_eq!(project.findings().matches("broken-link").count(), 1);
}

#[test]
fn no_plan_is_started_by_a_note_or_asked_of_a_wiki_that_is_written() {
    let project = shop();
    let noted = project.ok(&[
        "ingest",
        "remember",
        "It tries thrice.",
        "--cite",
        "shop/payments.py#MAX_TRIES",
    ]);
    assert_lacks(&noted, &["explain", "plan"]);
    assert!(!project.path("wiki/plan.md").exists());

    project.save(
        "architecture",
        "An order is charged.[^1]\n\n[^1]: shop/orders.py#place_order",
    );
    assert_has(
        &listed_tasks(&project),
        &["explain:patterns, explain:shop, explain:widgets"],
    );
    project.cite(&["widgets/all.py#widget1"; 5]);
    assert_lacks(
        &listed_tasks(&project),
        &["explain:plan", "explain:widgets"],
    );
}

#[test]
fn a_diagram_is_refused_for_a_made_up_name_and_goes_stale_when_one_is_gone() {
    let project = Project::new(SHOP);
    for wrong in ["Gateway.refund()", "Gateway.place_order()", "charge_twice"] {
        let diagram = DIAGRAM.replace("Gateway.charge_card()", wrong);
        let error = project.refused(&["ingest", "write", "flows/order", "--content", &diagram]);
        assert_has(&error, &[wrong.trim_end_matches("()")]);
    }
    project.save("flows/order", DIAGRAM);
    assert_lacks(&project.findings(), &["stale-diagram"]);

    project.replace("shop/payments.py", "def charge_card", "def debit_card");
    let mark =
        "{STALE: the diagram names Gateway.charge_card, which the code has no longer}\n```mermaid";
    assert_has(&project.ok(&["read-page", "flows/order"]), &[mark]);
    assert_has(&project.findings(), &["error stale-diagram"]);
    project.ok(&["export", "../site"]);
    let site = ignore::Walk::new(project.outside().join("site"));
    let html: String = site
        .filter_map(|it| std::fs::read_to_string(it.unwrap().path()).ok())
        .collect();
    assert!(html.contains("STALE: the diagram names"));

    let model = Endpoint::replying(vec![says(&DIAGRAM.replace("charge_card", "debit_card"))]);
    with(&project, &model, &["ingest", "generate", "wiki/flows"]);
    assert_has(
        &project.read("wiki/flows/order.md"),
        &["checks: Gateway.debit_card, place_order"],
    );
    assert_lacks(&project.findings(), &["stale-diagram"]);
}

#[test]
fn generate_plans_and_then_keeps_the_form_of_a_page_but_nothing_unchecked() {
    let page = format!(
        "# Title\n\nAn order goes to `/charges/{{item}}`.[^1] It is <b>fast</b>. See [[concepts/payments|payments]].\n\n\
         ## Steps of `__call__`\n\n1. It is placed ![x](http://e.example/x.png).[^2]\n2. It is blessed.\n3. It is charged.[^1]\n\n{DIAGRAM}\n\n\
         | Name | Value |\n|---|---|\n| `MAX_TRIES: int | None` | 3[^3] |\n| `MIN_TRIES` | 1 |\n\n\
         ```python\nresult = place_order(item)\n```\n\n## Invented\n\n```python\nrefund_everything()\n```\n\n\
         [^1]: shop/payments.py#Gateway.send_charge\n[^2]: shop/orders.py#place_order\n[^3]: shop/payments.py#TRIES"
    );
    let model = Endpoint::new(move |_, request| {
        let text = request.text();
        says(if text.contains("Plan a wiki") {
            PLAN
        } else if text.contains("corrected footnote lines") {
            "[^3]: shop/payments.py#MAX_TRIES\n[^new0]: shop/orders.py#place_order"
        } else if text.contains("Your task: Explain \\\"Placing an order") {
            &page
        } else {
            "NOTHING"
        })
    });
    let project = shop();
    let report = with(&project, &model, &["ingest", "generate"]).text;
    assert_has(&report, &["Did 4 tasks; 0 failed, 0 left", "Dropped 3"]);
    let saved = project.read("wiki/flows/ordering.md");
    assert_has(
        &saved,
        &[
            "title: Placing an order",
            "`/charges/{item}`.[^",
            "It is \\<b>fast\\</b>.[^",
            "See [payments](../concepts/payments.md).",
            "## Steps of `__call__`\n\n1. It is placed",
            "\n2. It is charged.[^",
            "%% wikic checks: Gateway.charge_card, place_order\n```",
            "| Name | Value |\n|---|---|\n| `MAX_TRIES: int \\| None` | 3[^",
            "```python\nresult = place_order(item)\n```",
        ],
    );
    assert_lacks(
        &saved,
        &[
            "# Title",
            "e.example",
            "blessed",
            "MIN_TRIES",
            "Invented",
            "refund",
        ],
    );
}

/// Has `generate` write the page on ordering, with these replies, and returns its report and last request.
fn write_ordering(project: &Project, replies: &[&str]) -> (String, String) {
    let model = Endpoint::replying(replies.iter().map(|it| says(it)).collect());
    let flows = PLAN.split("## Concepts").next().unwrap();
    project.write(
        "wiki/plan.md",
        format!("---\ntype: wiki-plan\n---\n{flows}"),
    );
    let report = with(project, &model, &["ingest", "generate"]).text;
    (report, model.requests().last().unwrap().text())
}

#[test]
fn code_and_the_citations_that_models_write_are_kept_and_what_is_dropped_is_named() {
    let project = planned_shop();
    let readme =
        "# Shop\n\nShop is a small store.\n\n## First use\n\nRun it, then pay.\n\n## End\n";
    project.write("README.md", readme);
    let page = "Run `fmt -w .` on ``a[0]`b``.[^1] It is small.[^2] It flies.[^3]\n\n## From C#\n\n\
                ```mermaid\nflowchart TD\n  a[\"prepare_url()\"] --> b[\"place_order()\"]\n```\n\n\
                [^1]: README.md#First use\n\
                [^2]: README.md \"a small store\", \"Run it, then pay\"; shop/main.py#main\n\
                [^3]: README.md#Flying";
    project.write("shop/urls.py", "def prepare_url():\n    return 1\n");
    let (report, request) = write_ordering(&project, &[page, "NOTHING"]);
    assert_has(&report, &["Dropped 1 ", "- flows/ordering: \"It flies.\""]);
    assert_lacks(&request, &["`supersede`"]);
    assert_has(
        &project.read("wiki/flows/ordering.md"),
        &[
            "Run `fmt -w .` on ``a[0]`b``.",
            "README.md#L5-L7",
            "\"a small store\"",
            "\"Run it, then pay\"",
            "main.py#main",
            "## From C#",
            "prepare_url()",
        ],
    );
}

#[test]
fn a_step_of_several_sentences_has_one_mark_and_only_what_guides_the_reader_has_none() {
    let project = planned_shop();
    let page = "This page follows an order from the shop to the bank. This page has 3 tries. It is sound.\n\n\
                1. **Charge.** The card is charged. It is tried again.[^1][^2][^1]\n\n\
                [^1]: shop/payments.py#Gateway.charge_card\n\
                [^2]: shop/payments.py#Gateway.charge_card \"self.send_charge(item)\"";
    write_ordering(&project, &[page, "NOTHING"]);
    let saved = project.read("wiki/flows/ordering.md");
    assert_has(
        &saved,
        &["to the bank.\n\n1. **Charge.** The card is charged. It is tried again.[^"],
    );
    assert_eq!(project.statuses("flows/ordering"), ["fresh"]);
}

#[test]
fn a_task_has_the_terms_that_the_overview_defines() {
    let project = planned_shop();
    project.save(
        "overview",
        "## Terms\n\n- A **gateway** talks to the bank.[^1]\n\n[^1]: shop/payments.py#Gateway",
    );
    let text = project.task(&["flows/ordering", "--budget", "9000"]).1;
    assert_has(&text, &["A **gateway** talks to the bank."]);
}

#[test]
fn each_name_that_a_model_asks_to_read_gets_its_share() {
    let project = planned_shop();
    let body: String = (0..900)
        .map(|at| format!("    step{at} = work({at})\n"))
        .collect();
    let stub = "@overload\ndef pick(a: int) -> int: ...\n";
    let pick = "def pick(a):\n    chosen = a\n    return chosen\n";
    project.write(
        "shop/long.py",
        format!("warn_at_import()\ndef first():\n{body}def second():\n{body}{stub}{pick}"),
    );
    project.write("notes.txt", "A line of notes.\n".repeat(2000));
    let reads = "READ shop/long.py#first\nREAD shop/long.py#second\nREAD shop/long.py#pick\nREAD shop/long.py\nREAD notes.txt";
    let (_, request) = write_ordering(&project, &[reads, "NOTHING"]);
    assert_has(
        &request,
        &[
            "def first",
            "def second",
            "return chosen",
            "warn_at_import()",
            "A line of notes",
        ],
    );
    assert_lacks(&request, &["step899", "@overload", "cursor="]);
}

#[test]
fn a_task_has_the_commit_that_the_plan_names_and_the_settings_of_today() {
    let project = planned_shop();
    project.write("setup.py", "setup()\n");
    project.commit("Start");
    project.write("setup.py", "setup(requires=['kettlelib'])\n");
    let commit = project.commit("Need a library");
    project.write("setup.py", "setup()\n");
    project.replace(
        "pyproject.toml",
        "name =",
        "dependencies = ['kettlelib>2']\nname =",
    );
    let starts = format!("Start from `git:{}`, `shop/payments.py`.", &commit[..8]);
    let items =
        format!("## Concepts\n- Paying: How. {starts}\n## Changes\n- Needs: How. {starts}\n");
    project.write(
        "wiki/plan.md",
        format!("---\ntype: wiki-plan\n---\n{items}"),
    );
    let task = |name: &str| project.task(&[name, "--budget", "9000"]).1;
    assert_has(&task("Paying"), &["Need a library", "+setup(requires"]);
    assert_has(&task("Needs"), &["kettlelib>2"]);
}

#[test]
fn the_indexes_follow_the_plan() {
    let project = planned_shop();
    for page in ["overview", "concepts/payments", "flows/ordering"] {
        project.save(
            page,
            "An order is charged.[^1]\n\n[^1]: shop/orders.py#place_order",
        );
    }
    for index in [project.read("wiki/index.md"), project.ok(&["read-index"])] {
        let places = ["flows/ordering", "concepts/payments", "overview"].map(|it| index.find(it));
        assert!(places[0].is_some() && places.is_sorted(), "{index}");
    }
}

#[test]
fn a_model_that_cannot_plan_gets_the_plan_that_the_graph_suggests() {
    let project = shop();
    with(
        &project,
        &Endpoint::replying(vec![says("NOTHING")]),
        &["ingest", "generate"],
    );
    assert_has(
        &project.read("wiki/plan.md"),
        &[
            "[Overview](overview.md)",
            "(flows/main.md)",
            "`shop/main.py#main`",
        ],
    );
}

#[test]
fn reading_starts_at_the_way_in_and_not_at_what_most_files_use() {
    let project = Project::new(SHOP);
    project.write(
        "ui/button.py",
        "def button(): 1\ndef icon(): 1\ndef label(): 1\n",
    );
    for at in 0..12 {
        project.write(
            &format!("ui/card{at}.py"),
            "from ui.button import button\ndef card(): button()\n",
        );
    }
    let page = project.ok(&["read-page", "architecture#Start reading"]);
    let position = |path: &str| page.find(path).unwrap_or(usize::MAX);
    assert!(
        position("shop/main.py") < position("shop/orders.py"),
        "{page}"
    );
    assert!(
        position("shop/orders.py") < position("ui/button.py"),
        "{page}"
    );
    assert_has(&listed_tasks(&project), &["explain:shop, explain:ui"]);
}

#[test]
fn reading_goes_through_the_small_files_that_hold_the_main_loop() {
    let project = Project::new(SHOP);
    let mut main = "from shop.loop import run_all\n".to_owned();
    for at in 0..12 {
        let functions = (0..9).map(|other| format!("def part{at}_{other}(): 1\n"));
        project.write(&format!("shop/part{at}.py"), functions.collect::<String>());
        main += &format!("from shop.part{at} import part{at}_0\n");
    }
    project.write("shop/main.py", main + &project.read("shop/main.py"));
    project.write(
        "shop/loop.py",
        "from shop.orders import place_order\ndef aside(): 1\ndef run_all(): place_order(1)\n",
    );
    assert_has(
        &project.ok(&["read-page", "architecture#Start reading"]),
        &[
            "`main`; uses `loop.py`, `orders.py`",
            "- `shop/loop.py`: `run_all`, `aside`; uses `orders.py`\n- `shop/orders.py`",
        ],
    );
}

#[test]
fn reading_starts_with_the_library_and_the_methods_that_the_readme_calls() {
    let project = Project::new(
        "//- README.md\n```ruby\npage.Render(1)\n```\n\
         //- web.gemspec\nGem::Specification.new 'web', version do |s|\nend\n\
         //- lib/web.rb\nrequire 'web/page'\n\
         //- lib/web/page.rb\nclass Page\n  def Render(a) end\n  def a() end\n  def b() end\n  def c() end\nend\n\
         //- lib/web/aside.rb\nclass Render\nend\n",
    );
    assert_has(
        &project.ok(&["read-page", "architecture#Entry points"]),
        &["lib/web.rb"],
    );
    let page = project.ok(&["read-page", "architecture#Start reading"]);
    assert_has(&page, &["Start reading\n- `lib/web/page.rb`"]);
    assert_lacks(&page, &["`lib/web.rb`"]);
}

#[test]
fn the_plugin_install_and_the_prompt_give_the_same_steps() {
    let project = Project::new(SHOP);
    project.ok(&["install", "claude-code"]);
    let skill = project.read(".claude/skills/write-wiki/SKILL.md");
    assert_eq!(
        skill,
        include_str!("../../plugin/skills/write-wiki/SKILL.md")
    );

    let mut server = Server::of(&project);
    let prompt = server.request("prompts/get", serde_json::json!({"name": "write-wiki"}));
    let text = prompt["messages"][0]["content"]["text"].as_str().unwrap();
    assert_has(text, &[skill.split_once("---\n\n").unwrap().1]);
}

#[test]
fn a_playbook_shows_a_commits_diff_and_where_its_lines_stand_after_a_move() {
    let project = planned_shop();
    project.commit("Start");
    project.replace(
        "shop/payments.py",
        "MAX_TRIES = 3",
        "MAX_TRIES = 3\nCARD_BRANDS = [\"visa\"]",
    );
    let commit = project.commit("Add a brand of card");
    project.git(&["mv", "shop/payments.py", "shop/cards.py"]);
    project.commit("Move it");
    let item =
        format!("\n## Changes\n- Adding a brand: Start from `git:{commit}`, `shop/gone.py`.\n");
    project.write("wiki/plan.md", project.read("wiki/plan.md") + &item);
    assert_has(
        &project
            .task(&["playbooks/adding-a-brand", "--budget", "9000"])
            .1,
        &[
            "+CARD_BRANDS",
            "today in:\n```\nshop/cards.py#CARD_BRANDS",
            "not have:\n```\nshop/gone.py",
        ],
    );
}

#[test]
fn a_model_that_asks_to_read_gets_definitions_to_their_end() {
    let project = Project::new(HTTP);
    let body: String = (0..200).map(|at| format!("    step = {at}\n")).collect();
    project.write(
        "lib/long.py",
        format!("def long():\n{body}    return \"the end\"\n"),
    );
    let model = Endpoint::replying(vec![says("READ lib/long.py#long"), says("NOTHING")]);
    with(&project, &model, &["ingest", "generate", "src"]);
    assert_has(&model.requests()[1].text(), &["step = 199", "the end"]);
}

#[test]
fn a_wikilink_means_the_planned_page_before_a_source_of_that_name() {
    let project = planned_shop();
    project.write("PAYMENTS.md", "# Payments\n");
    project.save(
        "overview",
        "Orders go through [[Payments|the gateway]].[^1]\n\n[^1]: shop/orders.py#place_order",
    );
    assert_has(
        &project.read("wiki/overview.md"),
        &["[the gateway](concepts/payments.md)"],
    );
}

#[test]
fn a_plan_that_names_a_missing_file_is_saved_with_a_word_on_it() {
    let project = Project::new("//- a.py\ndef f(): return 1");
    let (id, _) = project.task(&["plan"]);
    let plan = "- [Apples](concepts/apples.md): How they ripen. Start from `a.py#f`, `nope.py#g`.";
    let answer = project.ok(&[
        "ingest",
        "write",
        "wiki/plan.md",
        "--task",
        &id,
        "--content",
        plan,
    ]);
    assert_has(&answer, &["does not have nope.py#g:"]);
}

#[test]
fn a_module_of_examples_is_no_way_into_the_project() {
    let project = Project::new(
        "//- core/go.mod\nmodule x/core\n//- core/core.go\npackage core\nfunc Run() {}\n//- example-web/main.go\npackage main\nfunc main() {}",
    );
    let page = project.ok(&["read-page", "architecture"]);
    assert_has(&page, &["## Start reading\n- `core/core.go`"]);
}
