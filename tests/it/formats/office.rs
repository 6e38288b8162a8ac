use super::{read, zip};
use crate::support::*;

const NAMESPACES: &str = r#"xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main" xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" xmlns:c="http://schemas.openxmlformats.org/drawingml/2006/chart" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships""#;

fn part(root: &str, content: &str) -> String {
    format!("<{root} {NAMESPACES}>{content}</{root}>")
}

/// Each link is its kind and its target, and has the id `r0`, `r1` and so on.
fn links(targets: &[(&str, &str)]) -> String {
    let link = |(index, (kind, target)): (usize, &(&str, &str))| {
        format!(
            r#"<Relationship Id="r{index}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}" Target="{target}"/>"#
        )
    };
    let links: String = targets.iter().enumerate().map(link).collect();
    format!(
        r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{links}</Relationships>"#
    )
}

fn chart(series: &str) -> String {
    let title = "<c:title><c:tx><c:rich><a:p><a:r><a:t>Crates by month</a:t></a:r></a:p></c:rich></c:tx></c:title>";
    part(
        "c:chartSpace",
        &format!(
            "<c:chart>{title}<c:plotArea><c:barChart>{series}</c:barChart></c:plotArea></c:chart>"
        ),
    )
}

pub fn docx() -> Vec<u8> {
    let run = |text: &str| format!(r#"<w:r><w:t xml:space="preserve">{text}</w:t></w:r>"#);
    let raised = |text: &str| {
        format!(r#"<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>{text}</w:t></w:r>"#)
    };
    let paragraph = |text: &str| format!("<w:p>{}</w:p>", run(text));
    let body = [
        run("It removes 10"),
        raised("6"),
        r#"<w:commentRangeStart w:id="0"/>"#.to_owned(),
        run(" particles"),
        r#"<w:commentRangeEnd w:id="0"/>"#.to_owned(),
        run(" on the 2"),
        raised("nd"),
        run(" day."),
    ];
    let comment = format!(
        r#"<w:comment w:id="0" w:author="Ana">{}</w:comment>"#,
        paragraph("Too few &amp; too slow")
    );
    zip(&[
        ("word/document.xml", part("w:document", &format!("<w:body><w:p>{}</w:p></w:body>", body.concat()))),
        ("word/_rels/document.xml.rels", links(&[("header", "h1.xml"), ("header", "h2.xml"), ("footer", "f.xml")])),
        ("word/h1.xml", part("w:hdr", &paragraph("Draft only"))),
        ("word/h2.xml", part("w:hdr", &paragraph("Draft only"))),
        ("word/f.xml", part("w:ftr", &paragraph("Depot Ltd"))),
        ("word/comments.xml", part("w:comments", &comment)),
        ("docProps/core.xml", r#"<core xmlns:d="d"><d:created>2013-12-23T00:00:00Z</d:created><d:modified>2026-03-14T10:00:00Z</d:modified></core>"#.to_owned()),
    ])
}

#[test]
fn a_docx_keeps_its_exponents_comments_margins_and_date() {
    let text = read("a.docx", docx());
    let comment = "Comment by Ana on \"particles\": Too few & too slow";
    assert_has(
        &text,
        &[
            "10^6 particles on the 2nd day",
            comment,
            "Footer: Depot Ltd",
            "2026-03-14",
        ],
    );
    assert_eq!(text.matches("Draft only").count(), 1, "{text}");
}

#[test]
fn a_sheet_keeps_its_name_header_formulas_comments_and_charts() {
    let cell =
        |at: &str, text: &str| format!(r#"<c r="{at}" t="inlineStr"><is><t>{text}</t></is></c>"#);
    let rows = [
        cell("A1", "Stock in March"),
        cell("A3", "Item") + &cell("B3", "Crates"),
        cell("A4", "Rope") + r#"<c r="B4"><f>20+21</f><v>41</v></c>"#,
        cell("A5", "Total") + r#"<c r="B5"><f>SUM(B4:B4)</f><v/></c>"#,
    ];
    let rows = rows.map(|cells| format!("<row>{cells}</row>")).concat();
    let footer = "<headerFooter><oddFooter>&amp;CDepot Ltd</oddFooter></headerFooter>";
    let comment = r#"<authors><author>Bo</author></authors><commentList><comment ref="B4" authorId="0"><text><t>Recount</t></text></comment></commentList>"#;
    let text = read(
        "a.xlsx",
        zip(&[
            (
                "xl/workbook.xml",
                part(
                    "workbook",
                    r#"<sheets><sheet name="North depot" sheetId="1" r:id="r0"/></sheets>"#,
                ),
            ),
            (
                "xl/_rels/workbook.xml.rels",
                links(&[("worksheet", "worksheets/s.xml")]),
            ),
            (
                "xl/worksheets/s.xml",
                part(
                    "worksheet",
                    &format!("<sheetData>{rows}</sheetData>{footer}"),
                ),
            ),
            (
                "xl/worksheets/_rels/s.xml.rels",
                links(&[("comments", "../c.xml"), ("drawing", "/xl/d.xml")]),
            ),
            ("xl/c.xml", part("comments", comment)),
            ("xl/_rels/d.xml.rels", links(&[("chart", "charts/c.xml")])),
            ("xl/charts/c.xml", chart("")),
        ]),
    );
    assert_has(
        &text,
        &[
            "## North depot",
            "3 Stock in March\n5 | Item | Crates |\n6 | --- |",
            "| Rope | 41 |",
            "| Total | =SUM(B4:B4) |",
            "Comment by Bo on B4: Recount",
            "Footer: Depot Ltd",
            "Chart: Crates by month",
        ],
    );
}

#[test]
fn a_slide_keeps_its_comments_and_each_value_of_its_chart_in_place() {
    let point =
        |index: u8, value: &str| format!(r#"<c:pt idx="{index}"><c:v>{value}</c:v></c:pt>"#);
    let months = point(0, "Jan") + &point(1, "Feb") + &point(2, "Mar");
    let values = point(0, "10") + &point(2, "30");
    let series = format!(
        "<c:ser><c:cat><c:strRef><c:strCache>{months}</c:strCache></c:strRef></c:cat><c:val><c:numRef><c:numCache>{values}</c:numCache></c:numRef></c:val></c:ser>"
    );
    let shapes = r#"<p:sp><p:txBody><a:p><a:r><a:t>Yearly stock</a:t></a:r></a:p></p:txBody></p:sp><p:graphicFrame><a:graphic><a:graphicData><c:chart r:id="r0"/></a:graphicData></a:graphic></p:graphicFrame>"#;
    let text = read(
        "a.pptx",
        zip(&[
            (
                "ppt/presentation.xml",
                part(
                    "p:presentation",
                    r#"<p:sldIdLst><p:sldId id="256" r:id="r0"/></p:sldIdLst>"#,
                ),
            ),
            (
                "ppt/_rels/presentation.xml.rels",
                links(&[("slide", "slides/s.xml")]),
            ),
            (
                "ppt/slides/s.xml",
                part(
                    "p:sld",
                    &format!("<p:cSld><p:spTree>{shapes}</p:spTree></p:cSld>"),
                ),
            ),
            (
                "ppt/slides/_rels/s.xml.rels",
                links(&[
                    ("chart", "../charts/c.xml"),
                    ("comments", "../c.xml"),
                    ("slideLayout", "../l.xml"),
                ]),
            ),
            (
                "ppt/l.xml",
                part(
                    "p:sldLayout",
                    "<p:sp><a:p><a:r><a:t>For staff only</a:t></a:r></a:p></p:sp><p:sp><p:ph/><a:p><a:r><a:t>Click here</a:t></a:r></a:p></p:sp>",
                ),
            ),
            ("ppt/charts/c.xml", chart(&series)),
            (
                "ppt/c.xml",
                part(
                    "p:cmLst",
                    r#"<p:cm authorId="7"><p:text>Where is February?</p:text></p:cm>"#,
                ),
            ),
            (
                "ppt/commentAuthors.xml",
                part("p:cmAuthorLst", r#"<p:cmAuthor id="7" name="Bo"/>"#),
            ),
        ]),
    );
    assert_has(
        &text,
        &[
            "slide 1",
            "| Feb |  |",
            "| Mar | 30 |",
            "Comment by Bo: Where is February?",
            "Template: For staff only",
        ],
    );
    assert_lacks(&text, &["Click here"]);
    assert_eq!(text.matches("Crates by month").count(), 1, "{text}");
}

#[test]
fn a_big_table_is_one_task_and_its_rows_are_found() {
    let project = Project::new("");
    let rows: String = (0..4_000)
        .map(|at| format!("part{at},shelf {},{at}\n", at % 40))
        .collect();
    project.write("raw/stock.csv", format!("Part,Place,Count\n{rows}"));
    assert_eq!(project.run(&["ingest", "task"]).json["pending"], 1);
    assert_has(&project.task(&[]).1, &["Describe it", "| part0 |"]);
    let answer = project.ok(&["query", "what place and count does part3777 have"]);
    assert_has(
        &answer,
        &["| Part | Place | Count |", "| part3777 | shelf 17 | 3777 |"],
    );
}

/// An EMF with each text at its `x` and `y`, in letters that are 10 wide.
fn emf(texts: &[(u32, u32, &str)]) -> Vec<u8> {
    let mut fields = vec![1, 44, 0, 0, 0, 0, 0, 0, 0, 0, u32::from_le_bytes(*b" EMF")];
    for &(x, y, text) in texts {
        let letters: Vec<u32> = text.encode_utf16().map(u32::from).collect();
        let length = letters.len() as u32;
        let advances = 76 + length.div_ceil(2) * 4;
        fields.extend([84, advances + length * 4, 0, 0, 0, 0, 1, 0, 0]);
        fields.extend([x, y, length, 76, 0, 0, 0, 0, 0, advances]);
        let pairs = letters.chunks(2);
        fields.extend(pairs.map(|pair| pair[0] | pair.get(1).unwrap_or(&0) << 16));
        fields.extend(letters.iter().map(|_| 10));
    }
    fields.into_iter().flat_map(u32::to_le_bytes).collect()
}

#[test]
fn the_words_of_a_drawn_picture_are_read() {
    let chart = emf(&[
        (0, 0, "Crat"),
        (40, 0, "es"),
        (90, 0, "März"),
        (0, 20, "30"),
    ]);
    let body = "<w:body><w:p><w:r><w:t>See the chart.</w:t></w:r></w:p></w:body>";
    for (picture, expected) in [
        (&chart[..], "Crates März; 30"),
        (&chart[..chart.len() - 5], "Crates März"),
    ] {
        let files = [
            ("word/document.xml", part("w:document", body).into_bytes()),
            (
                "word/_rels/document.xml.rels",
                links(&[("image", "c.emf")]).into_bytes(),
            ),
            ("word/c.emf", picture.to_vec()),
        ];
        assert_has(
            &read("a.docx", zip(&files)),
            &[&format!("Picture: {expected}")],
        );
    }

    // A WMF's header, and one text.
    let wmf = format!(
        "010009000003{}{}",
        "00".repeat(12),
        "09000000210506004170706c657300000000"
    );
    let rtf = format!(r"{{\rtf1 See the chart.{{\pict\wmetafile8 {wmf}}}}}");
    assert_has(&read("a.rtf", rtf), &["Picture: Apples"]);
}

#[test]
fn an_open_document_presentation_keeps_its_footer_and_its_chart() {
    let prefixes = ["office", "text", "table", "chart", "presentation"].map(|it| (it, it));
    let prefixes = prefixes.into_iter().chain([("draw", "drawing")]);
    let namespaces: String = prefixes
        .map(|(prefix, name)| {
            format!(r#" xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0""#)
        })
        .collect();
    let content = |body: &str| {
        format!(
            "<office:document-content{namespaces}><office:body>{body}</office:body></office:document-content>"
        )
    };
    let slides = "<office:presentation><presentation:footer-decl>Depot Ltd</presentation:footer-decl><draw:page><draw:frame><draw:text-box><text:p>Stock</text:p></draw:text-box></draw:frame></draw:page></office:presentation>";
    let chart = "<office:chart><chart:title><text:p>Crates</text:p></chart:title><table:table-row><text:p>May</text:p><text:p>30</text:p></table:table-row></office:chart>";
    let files = [
        (
            "mimetype",
            "application/vnd.oasis.opendocument.presentation".to_owned(),
        ),
        ("content.xml", content(slides)),
        ("Object 1/content.xml", content(chart)),
    ];
    assert_has(
        &read("a.odp", zip(&files)),
        &["Stock", "Footer: Depot Ltd", "Chart: Crates; May, 30"],
    );
}
