//! What is not certain, or not plain to a new reader, says so.

use super::Viewer;
use crate::support::*;

const COMMANDS: &str = r#"//- setup.py
setup(name="kit", entry_points={"console_scripts": ["kit=kit.cli:main"]})
//- kit/__init__.py
USER = "root"
//- kit/base.py
def render():
    pass

class Command:
    def execute(self):
        pass

class Checker(Command):
    def execute(self):
        render()

class Builder(Command):
    def __init__(self):
        self.count = 0

    def execute(self):
        self.generate()

    def generate(self):
        render()

class Docker(Builder):
    pass
//- kit/cli.py
from kit.base import Builder, Command

def start(command: Command):
    command.execute()

def main():
    from kit.base import Docker as chosen
    start(chosen())

if __name__ == "__main__":
    main()
//- tests/test_kit.py
def test_it(thing):
    thing.execute()
"#;

#[test]
fn a_chain_takes_the_override_that_its_code_names_and_tells_of_the_others() {
    let project = Project::new(COMMANDS);
    let page = Viewer::of(&project, &[]).get("/");
    let (_, flow) = page.split_once("How it runs").unwrap();
    let (flow, _) = flow.split_once("</section>").unwrap();
    assert_has(flow, &["one of 3", "Checker.execute", "Builder.generate"]);
    let from_main = flow.split("</ul><ul>").next().unwrap();
    assert_eq!(from_main.matches("one of 3").count(), 1, "{flow}");
    assert_lacks(flow, &["__init__"]);
    assert_has(
        &project.ok(&["query", "how does main reach render"]),
        &["which Builder.execute implements (one possible target); others: Checker.execute"],
    );
}

#[test]
fn architecture_has_the_chains_and_a_decorator_is_no_step() {
    let project = Project::new(COMMANDS);
    project.write(
        "kit/cli.py",
        "def group(callback):\n    return callback\n\ndef verify(): ...\n\ndef save(): ...\n\n\
         def work():\n    save()\n\n@group(\n    callback=verify,\n)\ndef main():\n    work()\n\n\
         if __name__ == \"__main__\":\n    main()\n",
    );
    let viewer = Viewer::of(&project, &[]);
    for address in ["/", "/page?name=architecture"] {
        let page = viewer.get(address);
        let (_, flow) = page.split_once("How it runs</h2>").unwrap();
        let (flow, _) = flow.split_once("</section>").unwrap();
        assert_has(flow, &[">main<", ">work<", ">save<"]);
        assert_lacks(flow, &[">group<", ">verify<"]);
    }
}

#[test]
fn architecture_has_the_map_in_place_of_its_compiled_diagram() {
    let project = Project::new(
        "
        //- shop/web/views.py
        from shop.store.carts import load
        def show():
            return load()
        //- shop/store/carts.py
        def load(): ...
        ",
    );
    project.ok(&["ingest", "sync"]);
    assert_has(&project.read("wiki/architecture.md"), &["```mermaid"]);
    let page = Viewer::of(&project, &[]).get("/page?name=architecture");
    assert_has(&page, &["class=\"map\"", "web uses store"]);
    assert_lacks(&page, &["class=\"diagram", "graph LR"]);
}

#[test]
fn an_overloaded_function_shows_its_body_and_leads_to_its_signatures() {
    let project = Project::new(
        "
        //- a.py
        @overload
        def run(job: int) -> int: ...
        @overload
        def run(job: str) -> str: ...
        def run(job):
            prepared = prepare(job)
            return prepared
        def prepare(job): ...
        ",
    );
    let page = Viewer::of(&project, &[]).get("/page?name=a.py%23run");
    assert_has(
        &page,
        &[
            "prepared",
            ">Calls<",
            "Also defined at",
            "a.py:1-2",
            "a.py:3-4",
        ],
    );
}

#[test]
fn an_included_doc_keeps_the_note_on_what_is_gone() {
    let project = Project::new(COMMANDS);
    project.write("docs/index.rst", "Kit\n===\n\n.. include:: parts/all.rst\n");
    project.write(
        "docs/parts/all.rst",
        ".. include:: parts/use.rst\n\n.. literalinclude:: ../kit/__init__.py\n",
    );
    project.write(
        "docs/parts/use.rst",
        "Call :func:`kit.extra.draw_twice` first.\n",
    );
    project.write("kit/extra.py", "def draw_twice(): ...\n");
    project.commit("Start");
    project.write("kit/extra.py", "def other(): ...\n");
    project.commit("Drop it");
    let viewer = Viewer::of(&project, &[]);
    assert_has(&viewer.get("/health"), &["doc-drift"]);
    let page = viewer.get("/page?name=docs/index.rst");
    assert_has(&page, &["draw_twice</code> first.", "STALE", "USER"]);
}

#[test]
fn guesses_colours_and_tasks_are_explained() {
    let project = Project::new(COMMANDS);
    let viewer = Viewer::of(&project, &[]);
    let page = viewer.get("/page?name=kit/base.py%23Builder.execute");
    assert_has(&page, &["No use is certain", "Possible tests"]);
    assert_lacks(&page, &["finds no use"]);
    assert_has(&viewer.get("/map"), &["blue to what it uses"]);
    assert_has(&viewer.get("/health"), &["Write how this works"]);
    let home = viewer.get("/");
    let place = |kind: &str| home.find(&format!("Entry point: {kind}")).unwrap();
    assert!(place("command") < place("library"), "{home}");
}

#[test]
fn a_use_through_an_alias_of_several_types_is_a_guess() {
    let project = Project::new(COMMANDS);
    project.write(
        "tests/test_kit.py",
        "def make(kind):\n    if kind:\n        from kit.base import Builder as Made\n    else:\n        \
         from kit.base import Checker as Made\n    return Made()\n\ndef test_it():\n    make(0).execute()\n",
    );
    let page = Viewer::of(&project, &[]).get("/page?name=kit/base.py%23Builder.execute");
    assert_has(&page, &["Possible tests", "test_it", "guess, by name"]);
    assert_lacks(&page, &[">Tests</h2>"]);
}
