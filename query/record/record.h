/* A record as people read it: an entity together with its parts. These follow stated links from one
 * node as a request runs, so they cost what they show. Results live in the session's arena. None
 * disturbs a row that the caller has open, unless it is in session_name_rows. */
#pragma once

#include "query/names/labels.h"

typedef struct {
    ld_term term;  /* a node is as in base/term.h */
    ld_span label; /* of a node */
} record_value;

typedef struct {
    record_value *items;
    size_t count, capacity;
} record_value_list;

/* Adds what one statement's object comes to: a list's members in order, what a part stands for, or
 * else the object itself. */
void record_add_values(session *access, const label_languages *languages, ld_span subject,
                       ld_term object, record_value_list *values);
/* That, for each stated value of a property. */
record_value_list record_values(session *access, const label_languages *languages, ld_span node,
                                ld_span property);
/* The values at the end of a path of the table of models, up to a few dozen. */
record_value_list record_follow(session *access, const label_languages *languages, ld_span node,
                                const ld_model_path *path);

/* Whether the node is a part that gives way to what it stands for. A nameless term is a part too,
 * but its IRI is all that there is to show or count. */
bool record_gives_way(session *access, ld_span node);

/* The entity that shows a part; empty if there is none. */
ld_span record_owner(session *access, ld_span part);
/* The same, but empty if the part is only bookkeeping, or else was not copied into it. */
ld_span record_holder(session *access, ld_span part);

/* Each is empty if the table of models leads to none. Failing this description, a row's own have
 * the role LD_ROLE_DESCRIPTION. */
ld_span record_description(session *access, const label_languages *languages, ld_span node);
ld_span record_image(session *access, ld_span node);
enum {
    RECORD_MOST_DESCRIPTIONS = 32 /* links that are worth following, for one record */
};
/* The text of a node that a description points to; empty if that is a record of its own. */
ld_term record_text_of(session *access, const label_languages *languages, ld_span node);
/* A literal's text, without the markup of XML or HTML, be it declared or not. The result is plain
 * text, which a page must still escape. It may borrow from the literal. */
ld_span record_prose(ld_arena *arena, const ld_term *literal);

/* The works that it is an edition of. */
tree_set record_works(session *access, ld_span node);

/* What to call a node whose row has no name; empty if its IRI must do. */
ld_span record_borrowed_name(session *access, const label_languages *languages, ld_span node);
