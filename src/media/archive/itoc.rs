//! A CPK's table by id, where it is the only one. It has sizes and no offsets, with small and large members apart.

use super::utf::Table;
use crate::error::Result;
use crate::media::damaged;

/// The columns of each half: how many rows count, and its table.
const HALVES: [(&str, &str); 2] = [("FilesL", "DataL"), ("FilesH", "DataH")];

#[derive(Clone, Copy)]
pub struct Row {
    pub id: u64,
    pub stored_size: u64,
    pub size: u64,
    /// 0 for the small members, 1 for the large.
    half: usize,
}

/// In the order of their ids, which is how the members lie.
pub fn rows(itoc: &Table) -> Option<Vec<Row>> {
    let mut rows = Vec::new();
    for (half, (count, data)) in HALVES.into_iter().enumerate() {
        // An empty half may have a dummy row, or no table.
        let Some(count) = itoc.get(0, count).filter(|count| *count > 0) else { continue };
        let (table, _) = Table::parse(itoc.data(data)?).filter(|(table, _)| count <= table.rows as u64)?;
        for row in 0..count as usize {
            let stored_size = table.get(row, "FileSize")?;
            let size = table.get(row, "ExtractSize").filter(|size| *size > 0).unwrap_or(stored_size);
            rows.push(Row { id: table.get(row, "ID")?, stored_size, size, half });
        }
    }
    rows.sort_by_key(|row| row.id);
    Some(rows)
}

pub fn store(itoc: &mut Table, rows: &[Row]) -> Result<()> {
    let half_of = |row: &Row| if row.stored_size.max(row.size) > u16::MAX.into() { 1 } else { row.half };
    for (half, (count, data)) in HALVES.into_iter().enumerate() {
        let ours: Vec<_> = rows.iter().filter(|row| half_of(row) == half).collect();
        let has_same_rows = itoc.get(0, count).unwrap_or_default() == ours.len() as u64;
        if !ours.is_empty() {
            let missing = || damaged("CPK archive", format!("a member needs its table {data}, which it lacks"));
            let old = itoc.data(data).ok_or_else(missing)?.to_vec();
            let (mut table, length) = Table::parse(&old).ok_or_else(missing)?;
            let states_sizes = (0..table.rows).any(|row| table.get(row, "ExtractSize") != Some(0)) || !has_same_rows;
            let mut order = Vec::from_iter(0..ours.len());
            if has_same_rows {
                order.sort_by_key(|row| table.get(*row, "ID"));
            } else {
                table.resize(ours.len());
            }
            for (row, new) in order.into_iter().zip(&ours) {
                table.set(row, "ID", new.id)?;
                table.set(row, "FileSize", new.stored_size)?;
                table.set(row, "ExtractSize", if states_sizes { new.size } else { 0 })?;
            }
            itoc.set_data(data, &[&table.to_bytes(), &old[length..]].concat())?;
        }
        itoc.set(0, count, ours.len() as u64)?;
    }
    Ok(())
}
