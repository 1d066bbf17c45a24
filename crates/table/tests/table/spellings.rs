//! One table, as people and their tools save it.

use super::*;

const ROWS: [[f64; 2]; 3] = [[-1.5, 2.0], [0.25, 1000.0], [3.0, 4.75]];

#[test]
fn every_spelling_gives_the_clean_files_numbers() {
    let spellings = [
        "x,y\n-1.5,2\n0.25,1000\n3,4.75\n",
        "x,y\n-1.5,2\n0.25,1000\n3,4.75",
        "\u{feff}x,y\r\n-1.5,2\r\n0.25,1000\r\n3,4.75\r\n",
        "x,y\r-1.5,2\r0.25,1000\r3,4.75\r",
        "x,y\r\n-1.5,2\n0.25,1000\r3,4.75\n\n\n",
        "X , Y \n −1.5 , +2\n2.5E-1,1e3\n3.,4.75\u{a0}\n",
        "x\ty\n-1.5\t2\n0.25\t1000\n3\t4.75\n",
        "x|y\n-1.5|2\n0.25|1000\n3|4.75\n",
        "x;y\n-1,5;2\n0,25;1000\n3;4,75\n",
        "x\ty\n-1,5\t2\n0,25\t1000\n3\t4,75\n",
        "x y\n-1,5 2,0\n0,25 1000,0\n3,0 4,75\n",
        "x,y\n\"-1,5\",2\n\"0,25\",1000\n3,\"4,75\"\n",
        "\"x\",\"y\"\n\"-1.5\",\"2\"\n\"0.25\",\"1000\"\n\"3\",\"4.75\"\n",
        "\"x\", \"y\"\n-1.5, \"2\"\n0.25, 1000\n3, 4.75\n",
        "   x      y\n-1.5      2\n 0.25  1000 \n 3     4.75\n",
        "# x y\n-1.5 2\n0.25 1000\n3 4.75\n",
        "#x,y\n-1.5,2\n0.25,1000\n3,4.75\n",
        "y,x\n2,-1.5\n1000,0.25\n4.75,3\n",
        "x,y,\n-1.5,2,\n0.25,1000,\n3,4.75,\n,,\n,,\n",
        "x,y\n-1.5,2,\n0.25,1000,\n3,4.75,\n",
        "x,y\n\n-1.5,2\n  \n,\n0.25,1000\n# 9,9\n3,4.75\n",
        "Results of 2024\n\nx,y\n-1.5,2\n0.25,1000\n3,4.75\n",
        "Results, final\n\nx,y\n-1.5,2\n0.25,1000\n3,4.75\n",
        "Results,\n,\nRows,3\nx,y\n-1.5,2\n0.25,1000\n3,4.75\n",
        "Results, as of May, 2024\nx;y\n-1,5;2\n0,25;1000\n3;4,75\n",
        "# Exported: today\n# it's \"raw\nx,y\n-1.5,2\n0.25,1000\n3,4.75\n",
        "sep=;\nx;y\n-1.5;2\n0.25;1000\n3;4.75\n",
        "```csv\nx,y\n-1.5,2\n0.25,1000\n3,4.75\n```\n",
        "\"\",\"x\",\"y\"\n\"1\",-1.5,2\n\"2\",0.25,1000\n\"3\",3,4.75\n",
        "\"x\" \"y\"\n\"a b\" -1.5 2\n\"c\" 0.25 1000\n\"d\" 3 4.75\n",
        "x\ty\n1\t-1.5\t2\n2\t0.25\t1000\n3\t3\t4.75\n",
        "x,note,y\n-1.5,\"a, \"\"b\"\"\n1,2,3\",2\n0.25,5\" disk,1000\n3,,4.75\n",
        "x,y,note\n-1.5,2,a;b\n0.25,1000,c;d\n3,4.75,e;f\n",
        "kind,x,y\nmean,-1.5,2\nmedian,0.25,1000\nmean,3,4.75\n",
        "x,y,note\n-1.5,2,\n0.25,1000,\n3,4.75,late\n",
        "\"x\" \"y\"\n\"7\" -1.5 2\n\"12\" 0.25 1000\n\"9\" 3 4.75\n",
        "x,y\n7,-1.5,2\n12,0.25,1000\n9,3,4.75\n",
        "x   y name\n-1.5   2\t\"red oak\"\n0.25  1000\t\"tall white pine\"\n3   4.75\t\"elm\"\n",
        "x y\tz\n-1.5 2\t1\n0.25 1000\t1\n3 4.75\t1\n",
        "x\ty\n-1.5\t2\n0.25\t\t1000\n3\t4.75\n",
        "Results of a run\nrun name\tx\ty\nrun 1\t-1.5\t2\nrun 2\t0.25\t1000\nrun 3\t3\t4.75\n",
        "a\tx\ty\n\t-1.5\t2\n\t0.25\t1000\n7\t3\t4.75\n",
    ];
    for spelling in spellings {
        assert_eq!(read(spelling, &["x", "y"]), Ok(ROWS.map(Vec::from).into()), "{spelling}");
    }
}

#[test]
fn one_column_needs_no_separator() {
    for spelling in [
        "x\n-2.1\n2\n1.9\n",
        "x\n-2,1\n2\n1,9\n",
        "Lengths in cm\n\nx\n-2.1\n\n2\n1.9\n",
        "x\n\"-2,1\"\n2\n\"1,9\"\n",
        "x\n -2.1\n  2\n  1.9\n",
    ] {
        assert_eq!(
            read(spelling, &["x"]),
            Ok(vec![vec![-2.1], vec![2.0], vec![1.9]]),
            "{spelling}"
        );
    }
}

#[test]
fn without_a_header_columns_go_by_number_and_no_row_is_lost() {
    for spelling in ["-1.5,2\n0.25,1000\n3,4.75\n", "-1,5;2\n0,25;1000\n3;4,75\n"] {
        assert_eq!(read(spelling, &["1", "2"]).unwrap(), ROWS);
    }
    assert_eq!(read("0,2\n1,2.5\n", &["2"]).unwrap(), [[2.0], [2.5]]);
    assert_eq!(read("1,1\n", &["1", "2"]).unwrap(), [[1.0, 1.0]]);
}

#[test]
fn the_numbered_header_of_pandas_is_not_data() {
    assert_eq!(read(",0\n0,1.5\n1,2.5\n", &["0"]).unwrap(), [[1.5], [2.5]]);
    assert_eq!(read("0,1,2\n0.5,1.5,2.5\n", &["2"]).unwrap(), [[2.5]]);
    assert_eq!(read("0,1,y\n0.5,1.5,2.5\n", &["1", "y"]).unwrap(), [[1.5, 2.5]]);
    assert_fault(read("0\n0.5\n1.5\n", &["0"]).unwrap_err(), 1, None, "pandas");
}

#[test]
fn columns_are_told_apart() {
    use Kind::*;
    let table = ",size,kind,t,unused,patient_id,price\n\
        7,1.5,a,1,,17,\"1,200.5\"\n8,NA,b,2,,12,\"1,300.5\"\n\
        9,NA,3,3,,11,\"1,400.5\"\n5,NA,d,4,,19,\"1,500.5\"\n";
    assert_eq!(kinds(table), [RowNames, Numbers, Text, Counter, Empty, RowNames, Numbers]);
    assert_eq!(kinds("rownames,index\n1,0.5\n2,0.7\n"), [RowNames, Numbers]);
}

#[test]
fn row_numbers_are_suspected_however_the_rows_were_rearranged() {
    let kind =
        |name: &str, cells: &str| kinds(&format!("{name}\n{}\n", cells.replace(' ', "\n")))[0];
    for (name, cells) in [
        ("a", "1 2 4 5 9 30 31 77"),
        ("a", "1 2 3 4 5 6 1 2 3 4 5 6"),
        ("a", "7 3 12 1 9 5 11 2 8 4 10 6"),
        ("X", "70 3 120 19"),
        ("obs", "0.5 1.5 2"),
    ] {
        assert_eq!(kind(name, cells), Kind::Counter, "{cells}");
    }
    for cells in ["1 2 4 8", "3 1 4 1 5 9 2 6 5 3", "170 152 199 164 181 143 177 160"] {
        assert_eq!(kind("a", cells), Kind::Numbers, "{cells}");
    }
}

#[test]
fn true_and_false_are_one_and_zero_in_a_column_of_them() {
    let expected = [[1.0, 0.5], [0.0, 1.5], [1.0, 2.5]];
    assert_eq!(read("a,b\nTrue,0.5\nFALSE,1.5\ntrue,2.5\n", &["a", "b"]).unwrap(), expected);
    assert_eq!(read("True\nFalse\n", &["1"]).unwrap(), [[1.0], [0.0]]);
    assert_eq!(read("true,false\n3,4\n", &["true"]).unwrap(), [[3.0]]);
    assert_fault(read("a\n1.5\nTrue\n2\n", &["a"]).unwrap_err(), 3, Some(1), "not a number");
}

#[test]
fn the_stacked_header_of_pandas_is_joined() {
    let two_keys = ",,error,error\n,,median,std\nmethod,n,,\nem,100,0.3,0.02\nem,400,0.2,0.01\n";
    assert_eq!(read(two_keys, &["n", "error std"]).unwrap(), [[100.0, 0.02], [400.0, 0.01]]);
    let pivoted = ",error,error\nmethod,em,gd\nn,,\n100,0.3,0.1\n";
    assert_eq!(read(pivoted, &["n", "error gd"]).unwrap(), [[100.0, 0.1]]);
    assert_fault(read("k,x,y\na,,\nb,1,2\n", &["x"]).unwrap_err(), 2, Some(2), "missing");
}

#[test]
fn labels_are_trimmed_and_rows_know_their_lines() {
    let table =
        Table::open(saved("by,y\r\n gd ,1\r\n\r\n\"a\r\nb\",inf\r\ne\u{301}m,0\r\n")).unwrap();
    let mut rows = Vec::new();
    let visit =
        |row: flatrate_table::Row| rows.push((row.line, row.labels[0].clone(), row.numbers[0]));
    table.read(&[(1, Accept::OutcomeOrEmpty)], &[0], visit).unwrap();
    let expected = [(2, "gd", 1.0), (4, "a\r\nb", f64::INFINITY), (6, "ém", 0.0)];
    assert_eq!(rows, expected.map(|(line, label, y)| (line, label.to_owned(), y)));
}
