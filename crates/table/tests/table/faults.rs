//! Bad files name the place and the cause.

use super::*;

#[test]
fn a_bad_cell_is_named_wherever_it_is() {
    let cells = [
        ("NaN", "missing"),
        ("NA", "missing"),
        ("", "missing"),
        ("#DIV/0!", "missing"),
        ("#N/A", "missing"),
        ("inf", "not finite"),
        ("-Infinity", "not finite"),
        ("1e999", "too large"),
        ("about 3", "not a number"),
        ("--3", "not a number"),
        ("3kg", "not a number"),
        ("\"1,234.5\"", "thousands"),
        ("12%", "percent"),
    ];
    for (cell, cause) in cells {
        for (row, column) in [(0, 0), (0, 1), (1, 0), (2, 1)] {
            let mut rows = [["1.5", "2.5"]; 3];
            rows[row][column] = cell;
            let body = rows.map(|row| row.join(",")).join("\n");
            let error = read(format!("x,y\n{body}"), &["x", "y"]).unwrap_err();
            assert_fault(error, row + 2, Some(column + 1), cause);
            let error = read(body, &["1", "2"]).unwrap_err();
            assert_fault(error, row + 1, Some(column + 1), cause);
        }
    }
}

#[test]
fn a_missing_value_in_a_lone_column_is_not_an_empty_row() {
    for cell in ["\"\"", "NA", "nan"] {
        assert_fault(
            read(format!("x\n{cell}\n1\n2\n"), &["x"]).unwrap_err(),
            2,
            Some(1),
            "missing",
        );
    }
}

#[test]
fn a_first_row_without_its_values_is_not_a_header() {
    assert_fault(read("a,NA\nb,1.5\nc,2.5\n", &["2"]).unwrap_err(), 1, Some(2), "missing");
}

#[test]
fn a_bad_layout_is_named() {
    let files: [(&[u8], _, _, _); 12] = [
        (b"x,y\n", 2, Some(1), "no rows"),
        (b"x,y\n1,2\n3\n4,5\n", 3, Some(2), "1 cell(s)"),
        (b"x,y\n1,2\n3,4,5\n6,7\n", 3, Some(2), "3 cell(s)"),
        (b"x,y\n1,5,2,5\n3,5,4,5\n", 1, None, "decimal commas"),
        (b"x,y\n1,5,2\n3,5,4\n", 1, None, "decimal commas"),
        (b"x,y\nm,s\n1,2\n3,4\n", 2, Some(1), "units"),
        (b"x,y\n1,2\n\"3,4\n5,6\n", 3, None, "never closed"),
        (b"x\ty\n1,024\t2\n2,048\t3\n", 2, None, "decimals or thousands"),
        (b"x;y\n512;7\n1.024;9\n", 3, None, "decimals or thousands"),
        (b"name,x,y\na,1,2\nb,3,4\nTotal,4,6\n\n", 4, None, "sum up"),
        (b"x;y\n1.024;0,5\n2.048;0,25\n", 2, Some(1), "thousands"),
        (b"\xff\xfex\0,\0y\0\n\x001\0,\x002\0", 1, None, "UTF-8"),
    ];
    for (content, line, column, cause) in files {
        assert_fault(read(content, &["x", "y"]).unwrap_err(), line, column, cause);
    }
    assert_eq!(read("\n \n", &[]).unwrap_err().message, "the file is empty");
}

#[test]
fn a_wrong_name_gets_the_likely_fix() {
    let message = |name| read("error,a,A,b,b\n1,2,3,4,5\n", &[name]).unwrap_err().message;
    assert_eq!(message("eror"), "unknown column `eror`; did you mean `error`?");
    assert!(message("size").contains("choose from error, a, A"));
    assert!(message("b").contains("columns 4 and 5"));
    assert_eq!(read("a,A\n1,2\n", &["A"]).unwrap(), [[2.0]]);
}

#[test]
fn sizes_must_be_positive_and_outcomes_not_negative() {
    let fault = |content, accept| {
        Table::open(saved(content)).unwrap().read(&[(0, accept)], &[], |_| ()).unwrap_err()
    };
    assert_fault(fault("n\n1\n0\n", Accept::Positive), 3, Some(1), "not above zero");
    assert_fault(fault("e\n0\n-1\n", Accept::OutcomeOrEmpty), 3, Some(1), "negative");
    assert_fault(fault("e\ninf\nnan\n", Accept::OutcomeOrEmpty), 3, Some(1), "write `inf`");
}

#[test]
fn no_mix_of_special_bytes_panics() {
    let alphabet =
        ["1", "0", "2.5", "x", ",", ",", ";", " ", "\t", "\n", "\n", "\r", "\"", "#", "\u{feff}"];
    let mut uniform = flatrate_core::Seed::new(1).uniforms();
    let mut read_some = 0;
    for _ in 0..2000 {
        let mut pick = |count: usize| (uniform() * count as f64) as usize;
        let content: String = (0..pick(24)).map(|_| alphabet[pick(alphabet.len())]).collect();
        if let Ok(table) = Table::open(saved(&content)) {
            let last = table.columns().len() - 1;
            read_some += usize::from(table.read(&[(last, Accept::Finite)], &[], |_| ()).is_ok());
        }
    }
    assert!(read_some > 50);
}
