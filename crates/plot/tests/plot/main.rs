//! Figures as their readers see them: through the SVG and the CSV.

use std::collections::HashSet;

use flatrate_plot::{Axis, Drawing, Figure, Panel, Series, math};

fn log_log(series: impl IntoIterator<Item = Series>) -> Drawing {
    Figure::new([Panel::new(Axis::log(""), Axis::log("")).with_all(series)]).draw()
}

fn between<'a>(text: &'a str, before: &str, after: char) -> Option<&'a str> {
    Some(text.split_once(before)?.1.split_once(after)?.0)
}

/// Each line of text, with the place where it starts.
fn labels(drawing: &Drawing) -> Vec<(&str, f64, f64)> {
    let label = |line| {
        let (x, y) = between(line, "translate(", ')')?.split_once(' ')?;
        Some((between(line, "aria-label=\"", '"')?, x.parse().ok()?, y.parse().ok()?))
    };
    drawing.svg.lines().filter_map(label).collect()
}

/// The corners of the polylines of one colour.
fn corners(drawing: &Drawing, colour: &str) -> Vec<(f64, f64)> {
    let lines = drawing.svg.lines().filter(|line| line.contains(&format!("stroke=\"{colour}\"")));
    (lines.filter_map(|line| between(line, "points=\"", '"')).flat_map(str::split_whitespace))
        .map(|pair| {
            pair.split_once(',').map(|(x, y)| (x.parse().unwrap(), y.parse().unwrap())).unwrap()
        })
        .collect()
}

const FRAME_BOTTOM: f64 = 1730.0;
const GD_BLUE: &str = "#0072B2";

/// The labels of the x and y ticks of a lone panel with no other text.
fn ticks(drawing: &Drawing) -> [Vec<&str>; 2] {
    let within = |low: f64, high: f64| {
        labels(drawing)
            .iter()
            .filter(|label| (low..high).contains(&label.2))
            .map(|label| label.0)
            .collect()
    };
    [within(FRAME_BOTTOM + 80.0, FRAME_BOTTOM + 160.0), within(0.0, FRAME_BOTTOM + 80.0)]
}

#[test]
fn a_log_axis_within_one_decade_has_ticks() {
    let drawing = log_log([Series::line("", [(2000.0, 0.39), (4000.0, 0.35), (8000.0, 0.32)])]);
    let [x, y] = ticks(&drawing);
    assert_eq!(x, ["2000", "3000", "5000", "7000"]);
    assert_eq!(y, ["0.32", "0.34", "0.36", "0.38"]);
}

#[test]
fn every_range_has_two_distinct_labels_on_each_axis() {
    for start in [5e-324, 1e-300, 3e-40, 1.9e-17, 0.0021, 0.5, 1.0, 7.0, 98765.0, 3e9, 1e299] {
        for ratio in [
            1.0,
            1.0 + 1e-15,
            1.0 + 1e-9,
            1.001,
            1.3,
            2.4,
            3.6,
            3.7,
            4.9,
            9.0,
            11.0,
            99.0,
            130.0,
            1e8,
        ] {
            for axis in [Axis::log(""), Axis::linear("")] {
                let points = [(start, start), (start * ratio, start * ratio)];
                let drawing =
                    Figure::new([Panel::new(axis.clone(), axis).with(Series::line("", points))])
                        .draw();
                for labels in ticks(&drawing) {
                    let distinct: HashSet<_> = labels.iter().collect();
                    assert!(
                        labels.len() >= 2 && distinct.len() == labels.len(),
                        "{points:?}: {labels:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn ticks_go_below_machine_precision() {
    let drawing = log_log([Series::line("", [(1.0, 1e-30), (2.0, 1e-27)])]);
    assert_eq!(ticks(&drawing)[1], ["10^(−30)", "10^(−29)", "10^(−28)", "10^(−27)"]);
}

#[test]
fn empty_and_infinite_ranges_give_pictures_and_counts() {
    let folder = tempfile::tempdir().unwrap();
    let cases: [(&[f64], usize); 7] = [
        (&[0.5, 0.5, 0.5], 0),
        (&[0.5], 0),
        (&[1.0, 1e-3, 0.0], 1),
        (&[1.0, 1e300, f64::INFINITY], 1),
        (&[f64::MAX, 5e-324, -1.0], 1),
        (&[f64::NAN, f64::NAN], 2),
        (&[], 0),
    ];
    for (values, left_out) in cases {
        let points = (1..).map(f64::from).zip(values.iter().copied());
        let drawing =
            log_log([Series::line("gd", points).band(values.iter().map(|&y| (0.0, 2.0 * y)))]);
        assert_eq!(drawing.left_out, left_out, "{values:?}");
        assert_eq!(drawing.svg.contains("not shown"), left_out > 0);
        assert_eq!(drawing.csv.lines().count(), 1 + values.len());
        assert!(!drawing.svg.contains("NaN") && !drawing.svg.contains("inf"));
        drawing.save_as(&folder.path().join("case.pdf")).unwrap();
    }
}

#[test]
fn a_line_is_clipped_where_it_leaves_the_frame() {
    let panel = Panel::new(Axis::linear("").min(0.0).max(1.0), Axis::linear("").min(0.0).max(1.0))
        .with(Series::line("", [(0.0, 0.0), (1.0, 4.0)]).styled_as("gd"))
        .with(Series::line("", [(0.0, 0.0), (1.0, 1.0)]).styled_as("egd"));
    let drawing = Figure::new([panel]).draw();
    let (steep, diagonal) = (corners(&drawing, GD_BLUE), corners(&drawing, "#E69F00"));
    assert!((steep[1].1 - diagonal[1].1).abs() <= 1.0);
    assert!(((steep[1].0 - steep[0].0) / (diagonal[1].0 - diagonal[0].0) - 0.25).abs() < 0.002);
}

#[test]
fn a_long_path_is_thinned_but_keeps_its_spike() {
    let error = |step: u32| if step == 77_777 { 10.0 } else { 1.0 / f64::from(step) };
    let drawing = log_log([
        Series::line("", (1..=100_000).map(|step| (step.into(), error(step)))).styled_as("gd")
    ]);
    let path = corners(&drawing, GD_BLUE);
    assert!(path.len() < 20, "{}", path.len());
    assert!(path.iter().any(|corner| corner.1 < path[0].1));
}

#[test]
fn the_legend_keeps_clear_of_the_data() {
    let legend_at = |points: Vec<(f64, f64)>| {
        let drawing = log_log([Series::line("gd", points)]);
        labels(&drawing)
            .iter()
            .find(|label| label.0 == "gd")
            .map(|label| (label.1, label.2))
            .unwrap()
    };
    let falling = legend_at(vec![(1.0, 10.0), (10.0, 1.0)]);
    assert!(falling.0 > 1800.0 && falling.1 < 500.0, "{falling:?}");
    let rising = legend_at(vec![(1.0, 1.0), (10.0, 10.0)]);
    assert!(rising.0 < 900.0 && rising.1 < 500.0, "{rising:?}");
    let everywhere =
        legend_at((0..80).map(|index| (1.1_f64.powi(index), f64::from(1 + index % 2))).collect());
    assert!(everywhere.1 > FRAME_BOTTOM, "{everywhere:?}");
}

#[test]
fn methods_keep_their_look_and_no_two_labels_share_one() {
    let looks = |labels: &[String]| -> Vec<String> {
        let drawing = log_log(labels.iter().map(|label| Series::line(label, [(1.0, 1.0)])));
        drawing.csv.lines().skip(1).map(|row| row.split(',').skip(9).take(3).collect()).collect()
    };
    let mut labels: Vec<_> = (0..100).map(|index| format!("rule {index}")).collect();
    labels.extend(["lbfgs", "auto", "gd", "egd"].map(String::from));
    let many = looks(&labels);
    assert_eq!(many.iter().collect::<HashSet<_>>().len(), labels.len());
    assert_eq!(many.last(), looks(&["egd".into()]).last());
}

#[test]
fn users_text_stays_text_and_markup_is_set() {
    let label = "<b>\"$x^{2}$\", & co\n";
    let drawing =
        log_log([Series::line(label, [(1.0, 1.0)]), Series::guide(math("$n^{-1/4}$"), [])]);
    let labels: Vec<_> = labels(&drawing).iter().map(|label| label.0).collect();
    assert!(
        labels.contains(&"&lt;b&gt;&quot;$x^{2}$&quot;, &amp; co ") && labels.contains(&"n^(−1/4)")
    );
    let row =
        csv::Reader::from_reader(drawing.csv.as_bytes()).into_records().next().unwrap().unwrap();
    assert_eq!(row[2].trim(), label.trim());
    assert!(!drawing.svg.contains("<text"), "text that needs a font");
}

#[test]
fn a_figure_is_saved_in_every_format() {
    let folder = tempfile::tempdir().unwrap();
    let drawing = log_log([Series::line("egd", [(1.0, 1.0)])]);
    drawing.save(folder.path(), "v1.2").unwrap();
    for (extension, start) in
        [("svg", &b"<svg"[..]), ("png", b"\x89PNG"), ("pdf", b"%PDF"), ("csv", b"panel,")]
    {
        assert!(
            std::fs::read(folder.path().join(format!("v1.2.{extension}")))
                .unwrap()
                .starts_with(start)
        );
    }
    assert!(
        drawing
            .save_as(&folder.path().join("a.jpg"))
            .unwrap_err()
            .to_string()
            .contains(".svg, .png or .pdf")
    );
}

#[test]
fn every_file_has_the_same_bytes_each_time() {
    let files = || {
        let banded = |index| {
            Series::line(format!("{index}"), [(1.0, 2.0), (2.0, 3.0)]).band([(1.0, 4.0); 2])
        };
        log_log((0..12).map(banded)).files("figure").unwrap()
    };
    assert!(files() == files());
}

#[test]
fn a_signed_png_is_valid_and_records_300_dots_an_inch() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.png");
    log_log([]).save_as(&path).unwrap();
    let reader = png::Decoder::new(std::fs::File::open(path).unwrap()).read_info().unwrap();
    let density = reader.info().pixel_dims.unwrap();
    assert_eq!((density.xppu, density.yppu, density.unit), (11811, 11811, png::Unit::Meter));
    assert_eq!(reader.info().uncompressed_latin1_text[0].text, "flatrate");
}
