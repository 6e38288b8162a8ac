//! What stands around every screen, and the files that it loads.

use std::sync::LazyLock;

use super::address::Address;
use super::context::{Site, View};
use super::html::{escape, notice};
use crate::base::{Digest, RelPath};

/// Diagrams are `data:` pictures, in which no script runs.
pub const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self' data:; media-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'";

pub struct Asset {
    pub name: &'static str,
    pub media_type: &'static str,
    pub text: &'static str,
}

pub const ASSETS: [Asset; 4] = [
    Asset {
        name: "style.css",
        media_type: "text/css",
        text: concat!(
            include_str!("assets/frame.css"),
            include_str!("assets/prose.css"),
            include_str!("assets/screens.css")
        ),
    },
    Asset {
        name: "theme.js",
        media_type: "text/javascript",
        text: include_str!("assets/theme.js"),
    },
    Asset {
        name: "script.js",
        media_type: "text/javascript",
        text: concat!(
            include_str!("assets/page.js"),
            include_str!("assets/search.js"),
            include_str!("assets/live.js")
        ),
    },
    Asset {
        name: "icon.svg",
        media_type: "image/svg+xml",
        text: include_str!("assets/icon.svg"),
    },
];

/// Ends the address of an asset that is served, so that a browser may keep it until wikic has another.
static EDITION: LazyLock<String> = LazyLock::new(|| {
    let digest = Digest::of_parts(ASSETS.map(|asset| asset.text));
    format!("?{}", digest.short(8))
});

/// The file of the viewer's own at this path of a URL.
pub fn asset(path: &str) -> Option<&'static Asset> {
    let name = path.strip_prefix('/')?;
    ASSETS.iter().find(|asset| asset.name == name)
}

/// Such a path gives nothing of the project away.
pub fn is_asset(path: &str) -> bool {
    asset(path).is_some()
}

/// What one address shows inside the frame. All but the title is HTML.
#[derive(Default)]
pub struct Screen {
    pub title: String,
    /// What stands above the title.
    pub trail: String,
    pub body: String,
    /// The outline, beside the body on a wide screen and above it on a narrow one.
    pub outline: String,
    /// Code needs more room than prose.
    pub is_wide: bool,
    /// On a narrow screen, it then follows the body.
    pub has_long_outline: bool,
}

impl Screen {
    pub fn new(title: &str, body: String) -> Self {
        Self {
            title: title.to_owned(),
            body,
            ..Self::default()
        }
    }

    /// With a link above its title to `folder`, and to each folder around that.
    pub fn within(mut self, view: &View, folder: &RelPath) -> Self {
        let mut folders: Vec<RelPath> = folder.ancestors().collect();
        folders.reverse();
        folders.push(folder.clone());
        self.trail = view.link(&Address::Home, "Home");
        for folder in folders.iter().filter(|folder| !folder.is_root()) {
            // A wiki that is not saved yet has pages, and no folders.
            if view.project.paths_in(folder).next().is_some() {
                self.trail += &view.link(&view.folder_address(folder), folder.name());
            }
        }
        self
    }

    fn main(&self, notices: &str) -> String {
        let mut html = format!(
            "<main id=\"wikic-main\" class=\"{}\"><header>{notices}",
            if self.is_wide { "wide" } else { "narrow" }
        );
        if !self.trail.is_empty() {
            html += &format!(
                "<nav class=\"trail\" aria-label=\"Folders\">{}</nav>",
                self.trail
            );
        }
        html += &format!("<h1>{}</h1></header>", escape(&self.title));
        if !self.outline.is_empty() {
            html += &format!(
                "<nav class=\"outline{}\" aria-label=\"Outline\">{}</nav>",
                if self.has_long_outline { " long" } else { "" },
                self.outline
            );
        }
        html + &format!("<section class=\"body\">{}</section></main>", self.body)
    }
}

/// A whole document. A served one has a `version`, and follows edits by it.
pub fn document(view: &View, address: &Address, screen: &Screen, version: &str) -> String {
    let name = view.project_name();
    let title = if screen.title == name {
        name.clone()
    } else {
        format!("{} · {name}", screen.title)
    };
    // Finding them takes a pass over all that is left out, which a site must not repeat for each page.
    let notices = match view.site {
        Some(_) => view.kept.notices.get_or_init(|| view.notices()).clone(),
        None => view.notices(),
    };
    let notices: String = notices.iter().map(|text| notice(text)).collect();
    let (to_top, edition, data, footer) = match &view.site {
        Some(site) => (
            site.to_top.as_str(),
            "",
            format!("data-top=\"./{}\"", site.to_top),
            footer(view, site),
        ),
        None => (
            "/",
            EDITION.as_str(),
            format!("data-version=\"{version}\""),
            String::new(),
        ),
    };
    format!(
        "{}<script src=\"{to_top}script.js{edition}\" defer></script><body {data}>\
         <a class=\"skip\" href=\"#wikic-main\">Skip to the content</a>{}\
         <p id=\"wikic-status\" role=\"status\"></p>{}{footer}</body></html>",
        head(&title, to_top, edition),
        bar(view, address, &name),
        screen.main(&notices)
    )
}

fn footer(view: &View, site: &Site) -> String {
    let mut text = escape(site.checked);
    // Otherwise a name that is no link looks like a fault.
    if !site.contents.source && !view.components().by_folder.is_empty() {
        text += " Of the code, this site holds only the lines that are cited.";
    }
    format!("<footer>{text}</footer>")
}

/// A document with nothing of the project in it.
pub fn plain_document(screen: &Screen) -> String {
    format!(
        "{}<body><header class=\"bar\"><a class=\"brand\" href=\"/\">wikic</a></header>{}</body></html>",
        head(&screen.title, "/", &EDITION),
        screen.main("")
    )
}

fn head(title: &str, to_top: &str, edition: &str) -> String {
    format!(
        "<!doctype html><html lang=\"en\"><meta charset=\"utf-8\">\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{CONTENT_SECURITY_POLICY}\">\
         <title>{}</title><link rel=\"icon\" href=\"{to_top}icon.svg\">\
         <link rel=\"stylesheet\" href=\"{to_top}style.css{edition}\"><script src=\"{to_top}theme.js{edition}\"></script>",
        escape(title)
    )
}

fn bar(view: &View, current: &Address, name: &str) -> String {
    let places = [
        ("Map", Address::Map(RelPath::root())),
        ("Files", Address::folder(&RelPath::root())),
        ("Health", Address::Health),
        (
            "Changes",
            Address::Changes {
                since: String::new(),
            },
        ),
        (
            "Agent",
            Address::Agent {
                tool: String::new(),
                argument: String::new(),
            },
        ),
    ];
    let mut links = String::new();
    for (label, address) in places {
        let is_current = std::mem::discriminant(&address) == std::mem::discriminant(current);
        let state = if is_current {
            " aria-current=\"page\""
        } else {
            ""
        };
        if let Some(href) = view.href(&address) {
            links += &format!("<a href=\"{href}\"{state}>{label}</a>");
        }
    }
    if view.sharing.is_some() {
        links += "<a href=\"/drafts\">Drafts</a><a href=\"/documents\">Add</a><a href=\"/account\">Account</a>";
    }
    let hint = if view.site.is_some() {
        "Search"
    } else {
        "Search, or ask"
    };
    let question = match current {
        Address::Search(question) => escape(question),
        _ => String::new(),
    };
    format!(
        "<header class=\"bar\"><a class=\"brand\" href=\"{}\">{}</a><nav aria-label=\"Main\">{links}</nav>\
         <form action=\"{}\" role=\"search\"><input id=\"wikic-search\" name=\"q\" type=\"search\" value=\"{question}\" \
         placeholder=\"{hint}\" aria-label=\"Search\" autocomplete=\"off\" role=\"combobox\" \
         aria-expanded=\"false\" aria-controls=\"wikic-suggestions\" aria-autocomplete=\"list\" required><kbd>/</kbd>\
         <div id=\"wikic-suggestions\" role=\"listbox\" aria-label=\"Results\" hidden></div></form>\
         <button id=\"wikic-theme\" type=\"button\" aria-label=\"Theme\" title=\"Light or dark\"></button></header>",
        view.href(&Address::Home).unwrap_or_default(),
        escape(name),
        view.href(&Address::Search(String::new()))
            .unwrap_or_default()
    )
}
