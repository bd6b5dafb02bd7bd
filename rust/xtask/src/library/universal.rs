//! Joins the macOS libraries for Intel and Apple silicon into one file, as `lipo` does.

use anyhow::{Context, Result};
use object::read::macho::{FatArch, MachOFatFile32};

const FAT_MAGIC: u32 = 0xcafe_babe;
/// Each slice starts on a page of Apple silicon, which is 2^14 bytes.
const ALIGN_LOG2: u32 = 14;

/// A slice is copied unchanged, so its signature stays valid.
pub fn join(slices: &[Vec<u8>]) -> Result<Vec<u8>> {
    let mut header = vec![FAT_MAGIC, slices.len().try_into()?];
    let mut file = vec![0; 1 << ALIGN_LOG2];
    for slice in slices {
        let word = |index: usize| {
            let bytes = slice.get(index * 4..).and_then(|rest| rest.first_chunk());
            bytes.map(|&bytes| u32::from_le_bytes(bytes)).context("a macOS library is cut short")
        };
        let (cpu_type, cpu_subtype) = (word(1)?, word(2)?);
        file.resize(file.len().next_multiple_of(1 << ALIGN_LOG2), 0);
        let (offset, size) = (file.len().try_into()?, slice.len().try_into()?);
        header.extend([cpu_type, cpu_subtype, offset, size, ALIGN_LOG2]);
        file.extend(slice);
    }
    let header: Vec<_> = header.into_iter().flat_map(u32::to_be_bytes).collect();
    file[..header.len()].copy_from_slice(&header);
    Ok(file)
}

/// Returns the slices of a universal library, or any other file whole.
pub fn split(file: &[u8]) -> Result<Vec<&[u8]>> {
    match MachOFatFile32::parse(file) {
        Ok(fat) => fat.arches().iter().map(|arch| Ok(arch.data(file)?)).collect(),
        Err(_) => Ok(vec![file]),
    }
}

#[cfg(test)]
mod tests {
    use object::Architecture;

    use super::*;

    #[test]
    fn another_reader_finds_the_slices_whole_and_aligned() {
        let slice = |cpu_type: u32, length| {
            let header = [0xfeed_facf, cpu_type, 0].map(u32::to_le_bytes).concat();
            [header, vec![7; length]].concat()
        };
        let slices = [slice(0x0100_0007, 20_000), slice(0x0100_000c, 5)];
        let file = join(&slices).unwrap();
        assert_eq!(split(&file).unwrap(), slices);
        let fat = MachOFatFile32::parse(&file[..]).unwrap();
        let found: Vec<_> = fat.arches().iter().map(|a| (a.architecture(), a.offset())).collect();
        assert_eq!(found, [(Architecture::X86_64, 16_384), (Architecture::Aarch64, 49_152)]);
    }
}
