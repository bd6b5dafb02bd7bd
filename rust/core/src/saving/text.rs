//! Text as editors save it: UTF-8, UTF-16 or UTF-32, with or without a byte order mark.

/// JSON begins with ASCII, so where there is no mark the zero bytes tell the encoding (RFC 4627).
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let (width, big_endian) = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [_, 0, 0, 0, ..] => (4, false),
        [0, 0, _, _, ..] => (4, true),
        [0xff, 0xfe, ..] | [_, 0, ..] => (2, false),
        [0xfe, 0xff, ..] | [0, _, ..] => (2, true),
        _ => (1, false),
    };
    let units = bytes.chunks_exact(width).map(|unit| {
        let join = |all: u32, byte: &u8| all << 8 | u32::from(*byte);
        if big_endian { unit.iter().fold(0, join) } else { unit.iter().rev().fold(0, join) }
    });
    let mut text = String::new();
    let mut push = |letter: Option<char>| letter.map(|letter| text.push(letter)).is_some();
    let whole = match width {
        1 => bytes.utf8_chunks().all(|chunk| {
            chunk.valid().chars().all(|letter| push(Some(letter))) && chunk.invalid().is_empty()
        }),
        2 => char::decode_utf16(units.map(|unit| unit as u16)).map(Result::ok).all(push),
        _ => units.map(char::from_u32).all(push),
    };
    if !whole || !bytes.len().is_multiple_of(width) {
        let line = text.matches('\n').count() + 1;
        return Err(format!("line {line} is not Unicode text; save the file as UTF-8"));
    }
    // Some tools add a mark to one that is there, or end a file with a NUL or a Ctrl-Z.
    Ok(text.trim_start_matches('\u{feff}').trim_end_matches(['\0', '\u{1a}']).to_owned())
}
