//! What both JSON formats share: limits, the header, and errors that name the key and the line.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{DeserializeOwned, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::{MAX_LEVELS, check_version, text};

/// An error quotes what was read, which may be a mebibyte long, so the quote is cut to this many
/// characters.
const LONGEST_QUOTE: usize = 200;

/// Read first and alone, since a file of another kind or a later version has other keys.
#[derive(Deserialize)]
struct Header {
    format: Option<String>,
    version: Option<u32>,
}

/// A struct that has to be written as an object. Serde alone would take an array for one too.
#[derive(Default, Serialize)]
#[serde(transparent)]
pub struct Object<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        struct Keys<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for Keys<T> {
            type Value = T;
            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("an object in { }")
            }
            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
                T::deserialize(MapAccessDeserializer::new(map))
            }
        }
        from.deserialize_map(Keys(PhantomData)).map(Self)
    }
}

pub fn read<T: DeserializeOwned>(bytes: &[u8], format: &str, newest: u32) -> Result<T, String> {
    let text = prepare(text::decode(bytes)?)?;
    let header: Header = parse(&text)?;
    if let Some(other) = header.format.filter(|given| given != format) {
        return Err(format!("format: it is \"{other:.64}\", and this call reads \"{format}\""));
    }
    check_version(header.version.unwrap_or(1), newest)?;
    parse(&text)
}

/// Indented, with each list of numbers on one line.
pub fn write(document: &impl Serialize) -> String {
    let pretty = serde_json::to_string_pretty(document).unwrap_or_default();
    let is_number = |line: &str| line.starts_with(|c: char| c == '-' || c.is_ascii_digit());
    let (mut text, mut last) = (String::new(), "");
    for line in pretty.lines() {
        let bare = line.trim_start();
        if is_number(bare) || is_number(last) {
            text += if last.ends_with(',') { " " } else { "" };
            text += bare;
        } else {
            text += if text.is_empty() { "" } else { "\n" };
            text += line;
        }
        last = bare;
    }
    text + "\n"
}

/// Refuses deep nesting, and blanks the `.0` of whole numbers: Godot's `JSON` and others write
/// every number so, and serde takes `5` for a float but not `5.0` for an integer.
fn prepare(text: String) -> Result<Vec<u8>, String> {
    let mut bytes = text.into_bytes();
    if bytes.trim_ascii().is_empty() {
        return Err("it is empty; check that the file exists".into());
    }
    let (mut depth, mut line, mut quoted, mut at) = (0usize, 1, false, 0);
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\\' if quoted => at += 1,
            b'"' => quoted = !quoted,
            _ if quoted => {}
            b'\r' if bytes.get(at + 1) != Some(&b'\n') => (bytes[at], line) = (b'\n', line + 1),
            b'\n' => line += 1,
            // Such a character may be invisible in an editor, and serde would not name it.
            0x80.. | 0x1a => {
                let letter =
                    String::from_utf8_lossy(&bytes[at..]).chars().next().unwrap_or_default();
                return Err(format!(
                    "line {line} has the character U+{:04X}, which JSON allows only inside double \
                     quotes; delete it, or type it again as plain text",
                    u32::from(letter)
                ));
            }
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            b'.' if at > 0 && bytes[at - 1].is_ascii_digit() => {
                let end = at + 1 + bytes[at + 1..].iter().take_while(|b| **b == b'0').count();
                if end > at + 1 && !bytes.get(end).is_some_and(u8::is_ascii_alphanumeric) {
                    bytes[at..end].fill(b' ');
                }
            }
            _ => {}
        }
        if depth > MAX_LEVELS {
            return Err(format!("line {line} is nested more than {MAX_LEVELS} levels deep"));
        }
        at += 1;
    }
    Ok(bytes)
}

fn parse<T: DeserializeOwned>(text: &[u8]) -> Result<T, String> {
    let mut reader = serde_json::Deserializer::from_slice(text);
    let Object(document) = serde_path_to_error::deserialize(&mut reader)
        .map_err(|error| describe(&error.path().to_string(), error.inner()))?;
    reader.end().map_err(|error| describe("", &error))?;
    Ok(document)
}

fn describe(path: &str, error: &serde_json::Error) -> String {
    let said = error.to_string();
    let problem = said.rsplit_once(" at line ").map_or(&*said, |(problem, _)| problem);
    // Serde lists every key that it knows, and the nearest is more use.
    let problem = match problem
        .split_once(", expected ")
        .filter(|_| said.starts_with("unknown field"))
    {
        Some((unknown, known)) => {
            let key = unknown.split('`').nth(1).unwrap_or_default();
            let near = crate::abilities::nearest(key, known.split('`').skip(1).step_by(2));
            format!("there is no such key; the nearest is \"{}\"", near.unwrap_or_default())
        }
        None if ["expected value", "expected ident", "key must be a string"].contains(&problem) => {
            "this cannot be read here; put keys and words in double quotes, and leave out \
                 comments, null and NaN"
                .into()
        }
        None => problem.replace("f32", "a number").replace("u32", "a whole number, 0 or more"),
    };
    let (line, key) = (error.line(), path.trim_end_matches(['.', '?']));
    let place = if key.is_empty() { String::new() } else { format!("{key:.LONGEST_QUOTE$}, ") };
    format!("{place}line {line}: {problem:.LONGEST_QUOTE$}")
}
