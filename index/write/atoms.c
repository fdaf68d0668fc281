#include "index/write/atoms.h"

#include "store/row_order.h"

atom_table *atom_table_new(void) {
    atom_table *atoms = g_new0(atom_table, 1);
    g_mutex_init(&atoms->lock);
    atoms->table = LD_TABLE_OF(atom);
    return atoms;
}

void atom_table_free(atom_table *atoms) {
    for (size_t page = 0; page < ATOM_PAGE && atoms->pages[page]; page++)
        g_free(atoms->pages[page]);
    ld_table_free(&atoms->table);
    g_mutex_clear(&atoms->lock);
    g_free(atoms);
}

atom *atom_of(atom_table *atoms, ld_span text) {
    g_mutex_lock(&atoms->lock);
    atom *found = ld_table_add(&atoms->table, text);
    if (!found->text.data) {
        uint32_t id = (uint32_t)ld_table_count(&atoms->table) - 1;
        ld_role role = ld_property_role(text);
        *found = (atom){ld_table_text(&atoms->table, found),
                        row_property_order(text, role),
                        id,
                        role,
                        ATOM_NO_SLOT,
                        false};
        if (id % ATOM_PAGE == 0)
            atoms->pages[id / ATOM_PAGE] = g_new(atom *, ATOM_PAGE);
        atoms->pages[id / ATOM_PAGE][id % ATOM_PAGE] = found;
    }
    g_mutex_unlock(&atoms->lock);
    return found;
}
