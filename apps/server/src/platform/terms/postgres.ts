import { sql } from 'kysely';
import { idsOf, type TermIndex } from './term-index.ts';

/** The entries that are read directly. A common term fills a page from them. */
const NEAREST_ENTRIES = 1000;
/** With more matches than this, fetching them all costs more than going block by block. */
const FEW_MATCHES = 500;
/** GIN asks each alternative about each candidate, so a longer list slows a look at the whole index. */
const FEW_ALTERNATIVES = 16;
const BLOCK_ENTRIES = sql.lit(32_768);
/** These are tried before the whole index, whose cost grows with every match. */
const NEAR_BLOCKS = 3;
/** A prime, so that no rhythm in the entries falls in step with it. */
const IS_SAMPLED = sql`id % 509 = 0`;
/** A term that the sample has this often is not rare, and the whole index is not asked about it. */
const SAMPLED_MATCHES = 4;

/**
 * GIN has no order and must fetch every match. So common terms are found by reading the nearest entries,
 * rare ones by fetching them all, and the rest one block of ids at a time, until the page is full.
 */
export function ginIndex(subject: string): TermIndex {
  const table = sql.raw(`${subject}_terms`);
  const indexName = `${subject}_terms_by_term`;
  return {
    async create(db, fill) {
      await sql`create table ${table} (id bigint primary key, terms text[] collate "C" not null)`.execute(db);
      await fill?.();
      await sql`create index ${sql.id(indexName)} on ${table} using gin (terms, (array[id / ${BLOCK_ENTRIES}]))
      with (gin_pending_list_limit = 256)`.execute(db);
    },
    async createSample(db) {
      await sql`create index ${sql.id(`${indexName}_sampled`)} on ${table} using gin (terms)
      with (fastupdate = off) where ${IS_SAMPLED}`.execute(db);
    },
    createQueue: async () => {},
    add(db, entry) {
      return this.load(db, [entry]);
    },
    load(db, entries) {
      const rows = entries.map(({ id, terms }) => sql`(${id}, string_to_array(${terms.join(' ')}, ' '))`);
      return sql`insert into ${table} (id, terms) values ${sql.join(rows)}`.execute(db);
    },
    remove: (db, id) => sql`delete from ${table} where id = ${id}`.execute(db),
    async lookUp(db, { all, any, above, below, order, limit }) {
      // A subquery hides its value from the planner, which would read the whole table for terms that seem common.
      const hasAll = sql`terms @> (select ${all}::text[])`;
      const matches = sql`${hasAll} and terms && (select ${any}::text[])`;
      const likely = any.length > FEW_ALTERNATIVES ? hasAll : matches;
      const inRange = sql`id > ${above} and id < ${below}`;
      const inOrder = sql`order by id ${sql.raw(order)}`;
      // Comparing arrays takes the product of their lengths, and a hashed list does not.
      const hasAny = sql`exists (select from unnest(terms) as term where term = any(${any}::text[]))`;
      const nearest = await sql<{ id: number }>`select id
      from (select id, terms from ${table} where ${inRange} ${inOrder} limit ${NEAREST_ENTRIES}) as nearest
      where ${hasAll} and ${hasAny} ${inOrder} limit ${limit}`.execute(db);
      if (nearest.rows.length === limit) return idsOf(nearest);

      const first = sql`${above}::bigint / ${BLOCK_ENTRIES}`;
      const last = sql`least(${below}::bigint, (select max(id) from ${table})) / ${BLOCK_ENTRIES}`;
      const blocks = order === 'asc' ? sql`${first}, ${last}` : sql`${last}, ${first}, -1`;
      const inBlock = sql`array[id / ${BLOCK_ENTRIES}] @> array[block]`;
      // A lateral join is a loop over the blocks in their order, and the outer limit ends it.
      const byBlock = (count: number | null) =>
        sql<{ id: number }>`select id
        from (select block from generate_series(${blocks}) as block limit ${count}) as blocks, lateral (
          with present as materialized (select from ${table} where ${likely} and ${inBlock}),
            found as materialized (select id from ${table} where ${matches} and ${inBlock})
          select id from found where ${inRange} and exists (select from present) ${inOrder} limit ${limit}
        ) as page limit ${limit}`.execute(db);
      const near = await byBlock(NEAR_BLOCKS);
      if (near.rows.length === limit) return idsOf(near);

      const sample =
        await sql`with found as materialized (select from ${table} where ${likely} and ${IS_SAMPLED})
      select from found limit ${SAMPLED_MATCHES}`.execute(db);
      if (sample.rows.length === SAMPLED_MATCHES) return idsOf(await byBlock(null));

      // Without the fences, the planner would walk the primary key for a rare term too.
      const few = await sql<{ id: number; wanted: boolean }>`
      with found as materialized (select id, terms from ${table} where ${likely}),
        few as materialized (select * from found limit ${FEW_MATCHES + 1})
      select id, (select count(*) from few) <= ${FEW_MATCHES} and ${inRange} and ${hasAny} as wanted
      from few ${inOrder}`.execute(db);
      if (few.rows.length <= FEW_MATCHES)
        return few.rows.flatMap(({ id, wanted }) => (wanted ? id : [])).slice(0, limit);
      return idsOf(await byBlock(null));
    },
  };
}
