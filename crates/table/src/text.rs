//! Streams a text file in pieces, which are parsed side by side and delivered in order.

use std::io::Read;

use rayon::prelude::*;

use crate::cell::is_summary;
use crate::dialect::Sample;
use crate::error::Fault;
use crate::parse::{Parser, Piece};
use crate::records::{Record, Records, Syntax, trimmed, whole_lines};
use crate::{
    Column, Format, Header, LONGEST_ROW, Mark, Request, Row, check_size, check_width, header,
};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
/// Beyond this many threads, reading and delivering take longer than parsing.
const MOST_PIECES: usize = 8;

/// The rows of a text file.
pub(crate) struct Body {
    file: Box<dyn Read + Send>,
    /// Read from the file, and not yet parsed. It starts with a row.
    pending: Vec<u8>,
    /// The number of that row's line.
    line: usize,
    syntax: Syntax,
    mark: Mark,
    /// Whether a word such as `total` is an ordinary label in the first column.
    has_summary_labels: bool,
}

impl Body {
    /// `head` is what has been read of `file`: [`LONGEST_ROW`] bytes, or all of it.
    pub fn open(
        file: impl Read + Send + 'static,
        mut head: Vec<u8>,
        format: Format,
    ) -> Result<(Vec<Column>, Self), Fault> {
        let is_whole = head.len() < LONGEST_ROW;
        if is_whole {
            head.push(b'\n');
        }
        if head.starts_with(BYTE_ORDER_MARK) {
            head.drain(..BYTE_ORDER_MARK.len());
        }
        let sample = Sample::best(&head[..whole_lines(&head)], format);
        let Some(top) = sample.lines.first() else {
            return Err(match sample.open_quote {
                Some(line) => unfinished(line),
                None if is_whole && matches!(format.header, Some(Header::Line(_))) => {
                    Fault::new("there is no row from the line of --header on")
                }
                None if is_whole => Fault::new("the file is empty"),
                None => unfinished(1),
            });
        };
        if top.cells.iter().any(|cell| cell.contains(char::REPLACEMENT_CHARACTER)) {
            return Err(not_utf8().on_line(top.number));
        }
        check_width(sample.width)?;
        let (columns, first) = header::columns(&sample, format)?;
        let Some(start) = sample.lines.get(first) else {
            let header = sample.lines[first - 1].number;
            let no_rows = match head.windows(3).any(|bytes| bytes == b"\n# ") {
                true => "there are no rows, unless they start with `#`: give `--hash-lines data`",
                false => "missing value: there is a header, but no rows",
            };
            return Err(match sample.open_quote {
                Some(line) => unfinished(line),
                None if is_whole => Fault::new(no_rows).on_line(header + 1).in_column(&columns, 0),
                None => unfinished(header + 1),
            });
        };
        let ((line, offset), syntax) = (start.after, sample.syntax);
        let mark = format.decimal.map_or_else(|| sample.mark(first), Ok)?;
        let mut above_last = sample.lines[first..sample.lines.len() - 1].iter();
        let has_summary_labels = above_last.any(|line| is_summary(&line.cells[0]));
        let mut pending = head[offset..].to_vec();
        syntax.untab(&mut pending);
        Ok((
            columns,
            Self { file: Box::new(file), pending, line, syntax, mark, has_summary_labels },
        ))
    }

    pub fn read(mut self, request: Request, visit: &mut impl FnMut(Row)) -> Result<usize, Fault> {
        let parser = Parser::new(request, self.syntax, self.mark);
        let mut pieces: Vec<Piece> = Vec::new();
        pieces.resize_with(rayon::current_num_threads().min(MOST_PIECES), Piece::default);
        let (wave, mut rows) = (pieces.len() * LONGEST_ROW, 0);
        let mut summary_line = None;
        while self.fill(wave)? {
            let texts = split(&self.pending, pieces.len());
            pieces.par_iter_mut().zip(&texts).for_each(|(piece, text)| parser.parse(text, piece));
            let mut parsed = 0;
            for (piece, text) in pieces.iter_mut().zip(&texts) {
                if let Some(fault) = piece.fault.take() {
                    return Err(fault.on_line(self.line + piece.lines));
                }
                piece.rows(request, self.line).for_each(&mut *visit);
                if let Some(&start) = piece.starts.last() {
                    let is_summary = self.is_summary_row(&text[piece.last_row..]);
                    summary_line = is_summary.then_some(self.line + start as usize);
                }
                rows += piece.starts.len();
                parsed += piece.bytes;
                self.line += piece.lines;
                // The cut fell inside a quoted cell, so the next piece did not start with a row.
                if piece.bytes < text.len() {
                    break;
                }
            }
            if parsed == 0 {
                return Err(unfinished(self.line));
            }
            check_size(rows, request)?;
            self.pending.drain(..parsed);
        }
        let cause =
            "the last row seems to sum up the others; delete it, or rename it if it is data";
        summary_line.map_or(Ok(rows), |line| Err(Fault::new(cause).on_line(line)))
    }

    fn is_summary_row(&self, text: &[u8]) -> bool {
        let mut records = Records::new(text, self.syntax);
        let is_named_so = |record: Record| is_summary(&trimmed(record.cells[0]));
        !self.has_summary_labels && records.next().is_some_and(is_named_so)
    }

    /// Reads until `size` bytes are pending or the file ends. Returns whether any are.
    fn fill(&mut self, size: usize) -> Result<bool, Fault> {
        let wanted = size.saturating_sub(self.pending.len());
        self.pending.reserve(wanted + 1);
        let read = self.file.by_ref().take(wanted as u64).read_to_end(&mut self.pending)?;
        let fresh = self.pending.len() - read;
        self.syntax.untab(&mut self.pending[fresh..]);
        if read < wanted && self.pending.last().is_some_and(|&last| last != b'\n') {
            self.pending.push(b'\n');
        }
        Ok(!self.pending.is_empty())
    }
}

/// At most `count` runs of whole lines from the start of `text`.
fn split(mut text: &[u8], count: usize) -> Vec<&[u8]> {
    let piece = || text.split_off(..whole_lines(&text[..text.len().min(LONGEST_ROW)]));
    std::iter::from_fn(piece).take(count).take_while(|piece| !piece.is_empty()).collect()
}

fn unfinished(line: usize) -> Fault {
    let limit = LONGEST_ROW >> 20;
    let cause =
        format!("a quote is never closed, or the row is longer than the limit, {limit} MiB");
    Fault::new(cause).on_line(line)
}

pub(crate) fn not_utf8() -> Fault {
    Fault::new("this is not UTF-8 text; save the table as \"CSV UTF-8\"")
}
