//! One self-contained HTML page.

use flatrate_plot::{Drawing, Text, escape_xml};

use super::Table;
use super::typeset::tagged;

/// A page that needs no other file, script or network. All text given to it is escaped.
///
/// ```
/// use flatrate_report::{Page, Table};
///
/// let mut table = Table::new(["method", "verdict"]);
/// table.push(["<mine>", "confirmed"]);
/// let mut page = Page::new("My experiment");
/// page.heading("Verdicts").paragraph("One claim was tested.").table(&table);
/// assert!(page.html().contains("&lt;mine&gt;"));
/// ```
#[derive(Clone, Debug)]
pub struct Page {
    title: Text,
    headings: Vec<Text>,
    body: String,
}

fn html(text: &Text) -> String {
    tagged(text, escape_xml)
}

impl Page {
    /// An empty page.
    pub fn new(title: impl Into<Text>) -> Self {
        Self { title: title.into(), headings: Vec::new(), body: String::new() }
    }

    fn add(&mut self, element: &str) -> &mut Self {
        self.body += element;
        self.body.push('\n');
        self
    }

    /// Starts a section, which is linked from the top of the page.
    pub fn heading(&mut self, text: impl Into<Text>) -> &mut Self {
        let text = text.into();
        self.add(&format!(r#"<h2 id="section-{}">{}</h2>"#, self.headings.len(), html(&text)));
        self.headings.push(text);
        self
    }

    /// Starts a part of a section.
    pub fn subheading(&mut self, text: impl Into<Text>) -> &mut Self {
        self.add(&format!("<h3>{}</h3>", html(&text.into())))
    }

    /// Adds a paragraph.
    pub fn paragraph(&mut self, text: impl Into<Text>) -> &mut Self {
        self.add(&format!("<p>{}</p>", html(&text.into())))
    }

    /// Adds a paragraph that the reader must not miss.
    pub fn warning(&mut self, text: impl Into<Text>) -> &mut Self {
        self.add(&format!(r#"<p class="warning">{}</p>"#, html(&text.into())))
    }

    /// Adds preformatted text.
    pub fn code(&mut self, text: &str) -> &mut Self {
        self.add(&format!("<pre>{}</pre>", escape_xml(text)))
    }

    /// Adds a table. The verdicts in a column named `verdict` are coloured.
    pub fn table(&mut self, table: &Table) -> &mut Self {
        let cell = |(cell, column): (&Text, &Text)| match html(cell).as_str() {
            word @ ("confirmed" | "inconclusive" | "refuted") if html(column) == "verdict" => {
                format!(r#"<td><span class="{word}">{word}</span></td>"#)
            }
            long if long.len() > 60 => format!(r#"<td class="long">{long}</td>"#),
            short => format!("<td>{short}</td>"),
        };
        self.add(r#"<div class="scroll"><table>"#);
        if !table.title.is_empty() {
            self.add(&format!("<caption>{}</caption>", html(&table.title)));
        }
        let header: String =
            table.header.iter().map(|name| format!("<th>{}</th>", html(name))).collect();
        self.add(&format!("<thead><tr>{header}</tr></thead><tbody>"));
        for row in &table.rows {
            self.add(&format!(
                "<tr>{}</tr>",
                row.iter().zip(&table.header).map(cell).collect::<String>()
            ));
        }
        self.add("</tbody></table></div>")
    }

    /// Embeds a picture. `saved_as` is the path, from the page and without an extension, at which
    /// [`Drawing::save`] put its files; the caption then links to them.
    pub fn figure(
        &mut self,
        drawing: &Drawing,
        caption: impl Into<Text>,
        saved_as: Option<&str>,
    ) -> &mut Self {
        let caption = caption.into();
        let source = drawing.svg.replace('%', "%25").replace('#', "%23").replace('\n', "");
        let source = source.replace('&', "&amp;").replace('\'', "&#39;");
        let links: String = (saved_as.map(escape_xml).iter())
            .flat_map(|path| {
                ["svg", "pdf", "png", "csv"]
                    .map(|kind| format!(r#" <a href="{path}.{kind}">{kind}</a>"#))
            })
            .collect();
        self.add(&format!(
            r#"<figure><img alt="{}" src='data:image/svg+xml,{source}'><figcaption>{}{links}</figcaption></figure>"#,
            escape_xml(&caption.to_string()),
            html(&caption),
        ))
    }

    /// Adds what `fill` adds, hidden until the reader clicks on `summary`.
    pub fn folded(&mut self, summary: impl Into<Text>, fill: impl FnOnce(&mut Self)) -> &mut Self {
        fill(self.add(&format!("<details><summary>{}</summary>", html(&summary.into()))));
        self.add("</details>")
    }

    /// What has been added, to put in another document.
    pub fn body(&self) -> &str {
        &self.body
    }

    /// The finished document.
    pub fn html(&self) -> String {
        let links = self.headings.iter().enumerate();
        let links: String = links
            .map(|(index, text)| format!(r##"<a href="#section-{index}">{}</a> "##, html(text)))
            .collect();
        format!(
            "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{}</title>\n<style>\n{}</style>\n</head>\n<body>\n<h1>{}</h1>\n<nav>{links}</nav>\n{}</body>\n</html>\n",
            escape_xml(&self.title.to_string()),
            include_str!("page.css"),
            html(&self.title),
            self.body,
        )
    }
}
