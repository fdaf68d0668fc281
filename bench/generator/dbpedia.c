/* Data shaped like DBpedia's dumps: seven files split by property, about 25 triples and 60 words an
 * entity, 30,000 infobox properties, and links, types and categories that follow Zipf's law. */
#include "base/vocabulary.h"
#include "bench/generator/corpus.h"

enum {
    TRIPLES_PER_ENTITY = 25,
    INFOBOX_PROPERTIES = 30000,
    LEAF_CLASSES = 2000,
    MOST_OF_A_KIND = 64, /* statements about one entity */
};

/* Streams of random numbers; a kind of statement has TOPIC_KINDS plus its index. */
enum {
    TOPIC_CLASS = 1,
    TOPIC_EDITION,
    TOPIC_KINDS
};

typedef struct {
    const char *name;
    const char *subclasses[4];
    const char *date, *number, *link;
    uint64_t largest_number;
} top_class;

static const top_class top_classes[] = {
    {"Person",
     {"Athlete", "MusicalArtist", "Politician", "Scientist"},
     DBO "birthDate",
     DBO "numberOfAwards",
     DBO "birthPlace",
     50},
    {"Place",
     {"Village", "City", "River", "Mountain"},
     DBO "foundingDate",
     DBO "populationTotal",
     DBO "country",
     10000000},
    {"Work",
     {"Album", "Film", "Book", "VideoGame"},
     DBO "releaseDate",
     DBO "runtime",
     DBO "author",
     20000},
    {"Organisation",
     {"Company", "School", "Band", "SportsTeam"},
     DBO "formationDate",
     DBO "numberOfEmployees",
     DBO "location",
     500000},
    {"Building",
     {"Skyscraper", "Museum", "Castle", "Hotel"},
     DBO "openingDate",
     DBO "floorCount",
     DBO "architect",
     170},
};

enum {
    TOP_CLASSES = G_N_ELEMENTS(top_classes),
    SUBCLASSES = G_N_ELEMENTS(top_classes[0].subclasses),
};

typedef struct {
    corpus *corpus;
    ld_buf *out;
    uint64_t entities;
    zipf links, categories, properties, classes;
    /* The statement being written. */
    uint64_t entity;
    unsigned slot;
    dice random;
} writer;

static void start(writer *self, const char *property) {
    corpus_start_statement(self->corpus, self->entity, property);
}

static uint64_t leaf_class(const writer *self) {
    dice random = dice_for(self->corpus->seed, TOPIC_CLASS, self->entity);
    return dice_rank(&random, self->classes);
}

/* A leaf class at level 0, its parent at 1, and the top class at 2. */
static void put_class(ld_buf *out, uint64_t leaf, unsigned level) {
    const top_class *top = &top_classes[leaf % TOP_CLASSES];
    ld_buf_put_text(out, level ? "<" DBO : "<http://dbpedia.org/class/yago/");
    if (level == 0)
        words_put_capital(out, WORDS_FIRST_MADE_UP + leaf);
    ld_buf_put_text(out, level == 2 ? top->name : top->subclasses[leaf / TOP_CLASSES % SUBCLASSES]);
    ld_buf_put_byte(out, '>');
}

static void put_date(writer *self) {
    ld_buf_put_byte(self->out, '"');
    words_put_number(self->out, 2015 - dice_rank(&self->random, zipf_over(400, 60)), 4);
    ld_buf_put_byte(self->out, '-');
    words_put_number(self->out, 1 + dice_below(&self->random, 12), 2);
    ld_buf_put_byte(self->out, '-');
    words_put_number(self->out, 1 + dice_below(&self->random, 28), 2);
    ld_buf_put_text(self->out, "\"^^<" LD_XSD "date>");
}

static void put_integer(writer *self, uint64_t largest) {
    ld_buf_put_byte(self->out, '"');
    words_put_number(self->out, 1 + dice_rank(&self->random, zipf_over(largest, 5)), 1);
    ld_buf_put_text(self->out, "\"^^<" LD_XSD "integer>");
}

/* Popular targets are spread among the entities, and some targets are never described. */
static void put_link(writer *self) {
    uint64_t targets = self->entities + self->entities / 4;
    corpus_put_entity(self->corpus, dice_rank(&self->random, self->links) * 2654435761U % targets);
}

static void write_label(writer *self) {
    start(self, LD_RDFS "label");
    corpus_put_label(self->corpus, self->entity);
}

static void write_name(writer *self) {
    start(self, "http://xmlns.com/foaf/0.1/name");
    corpus_put_label(self->corpus, self->entity);
}

static void write_abstract(writer *self) {
    start(self, LD_RDFS "comment");
    ld_buf_put_byte(self->out, '"');
    corpus_put_name(self->corpus, self->entity, ' ');
    words_put_prose(self->out, &self->random, 10 + dice_below(&self->random, 81));
    ld_buf_put_text(self->out, "\"@en");
}

static void write_type(writer *self) {
    start(self, LD_RDF "type");
    put_class(self->out, leaf_class(self), self->slot);
}

static void write_fact(writer *self) {
    const top_class *top = &top_classes[leaf_class(self) % TOP_CLASSES];
    start(self, (const char *[]){top->date, top->number, top->link}[self->slot]);
    if (self->slot == 0)
        put_date(self);
    else if (self->slot == 1)
        put_integer(self, top->largest_number);
    else
        put_link(self);
}

static void write_infobox(writer *self) {
    uint64_t property = dice_rank(&self->random, self->properties);
    corpus_put_entity(self->corpus, self->entity);
    ld_buf_put_byte(self->out, ' ');
    corpus_put_property(self->corpus, property);
    ld_buf_put_byte(self->out, ' ');
    uint64_t range = property % 11;
    if (range < 3) {
        put_integer(self, 100000);
    } else if (range < 6) {
        put_link(self);
    } else if (range == 6) {
        put_date(self);
    } else {
        ld_buf_put_byte(self->out, '"');
        words_put_phrase(self->out, &self->random, 1 + dice_below(&self->random, 4));
        ld_buf_put_text(self->out, "\"@en");
    }
}

static void write_link(writer *self) {
    start(self, DBO "wikiPageWikiLink");
    put_link(self);
}

static void write_category(writer *self) {
    start(self, "http://purl.org/dc/terms/subject");
    ld_buf_put_text(self->out, "<" DBR "Category:");
    corpus_put_name(self->corpus, dice_rank(&self->random, self->categories), '_');
    ld_buf_put_byte(self->out, '>');
}

static void write_same_as(writer *self) {
    start(self, LD_OWL "sameAs");
    ld_buf_put_text(self->out, "<http://www.wikidata.org/entity/Q");
    words_put_number(self->out, self->entity + 1, 1);
    ld_buf_put_byte(self->out, '>');
}

/* A page under another name, which has a label and redirects to the entity. */
static void write_redirect(writer *self) {
    uint64_t page = 2 * self->entities + self->entity;
    corpus_start_statement(self->corpus, page,
                           self->slot ? DBO "wikiPageRedirects" : LD_RDFS "label");
    if (self->slot)
        corpus_put_entity(self->corpus, self->entity);
    else
        corpus_put_label(self->corpus, page);
}

typedef struct {
    const char *file; /* NULL continues the file before */
    void (*write)(writer *self);
    double share; /* of entities that have any */
    double count; /* how many those have: exactly, or on average if it varies */
    bool varies;
    bool edited; /* differs in a changed entity */
} kind;

static const kind kinds[] = {
    {"types", write_type, 1, 3, false, false},
    {"labels", write_label, 1, 1, false, false},
    {NULL, write_name, 0.3, 1, false, false},
    {"abstracts", write_abstract, 1, 1, false, true},
    {"facts", write_fact, 1, 3, false, true},
    {"infobox", write_infobox, 0.7, 8, true, true},
    {"links", write_link, 1, 8.75, true, true},
    {NULL, write_category, 0.8, 2.5, true, false},
    {"identities", write_same_as, 0.2, 1, false, false},
    {NULL, write_redirect, 0.1, 2, false, false},
};

/* Moves to an entity, and gives the seed of its statements of one kind, and their number. */
static unsigned choose(writer *self, uint64_t entity, size_t kind_index, uint64_t *seed) {
    const kind *chosen = &kinds[kind_index];
    const corpus *asked = self->corpus;
    dice editor = dice_for(asked->seed + asked->edition, TOPIC_EDITION, entity);
    bool changed = chosen->edited && dice_share(&editor) < asked->changed_share;
    dice random =
        dice_for(asked->seed + (changed ? asked->edition : 0), TOPIC_KINDS + kind_index, entity);
    self->entity = entity;
    *seed = dice_roll(&random);
    if (dice_share(&random) >= chosen->share)
        return 0;
    if (!chosen->varies)
        return (unsigned)chosen->count;
    return (unsigned)fmin(1 - (chosen->count - 0.5) * log(dice_share(&random)), MOST_OF_A_KIND);
}

static void write_slot(writer *self, size_t kind_index, uint64_t seed, unsigned slot) {
    self->slot = slot;
    self->random = dice_for(seed, 0, slot);
    kinds[kind_index].write(self);
    corpus_end_statement(self->corpus);
}

static void write_class_hierarchy(writer *self) {
    corpus_start_file(self->corpus, kinds[0].file);
    for (unsigned level = 0; level < 2; level++) {
        for (uint64_t leaf = 0; leaf < (level ? TOP_CLASSES * SUBCLASSES : LEAF_CLASSES); leaf++) {
            put_class(self->out, leaf, level);
            ld_buf_put_text(self->out, " <" LD_RDFS "subClassOf> ");
            put_class(self->out, leaf, level + 1);
            corpus_end_statement(self->corpus);
        }
    }
}

static writer writer_for(corpus *asked) {
    uint64_t entities = MAX(asked->size / TRIPLES_PER_ENTITY, 1);
    return (writer){.corpus = asked,
                    .out = &asked->out,
                    .entities = entities,
                    .links = zipf_over(entities + entities / 4, 10),
                    .categories = zipf_over(entities / 8 + 1, 20),
                    .properties = zipf_over(INFOBOX_PROPERTIES, 8),
                    .classes = zipf_over(LEAF_CLASSES, 2)};
}

void write_dbpedia(corpus *self) {
    writer lines = writer_for(self);
    write_class_hierarchy(&lines);
    for (size_t first = 0, end; first < G_N_ELEMENTS(kinds); first = end) {
        if (first)
            corpus_start_file(self, kinds[first].file);
        for (end = first + 1; end < G_N_ELEMENTS(kinds) && !kinds[end].file;)
            end++;
        for (uint64_t entity = 0, seed; entity < lines.entities; entity++)
            for (size_t index = first; index < end; index++)
                for (unsigned slot = 0, n = choose(&lines, entity, index, &seed); slot < n; slot++)
                    write_slot(&lines, index, seed, slot);
    }
}

/* The same statements in one file, with no two neighbours about one entity. Stepping by a prime
 * that is larger than any number of entities visits every place that a statement could have. */
void write_shuffled(corpus *self) {
    writer lines = writer_for(self);
    write_class_hierarchy(&lines);
    uint64_t places = lines.entities * G_N_ELEMENTS(kinds) * MOST_OF_A_KIND;
    uint64_t step = 1000000000000037U % places;
    for (uint64_t i = 0, place = 0, seed; i < places; i++, place = (place + step) % places) {
        unsigned slot = place % MOST_OF_A_KIND;
        size_t index = place / MOST_OF_A_KIND % G_N_ELEMENTS(kinds);
        if (!kinds[index].varies && slot >= kinds[index].count)
            continue;
        if (slot < choose(&lines, place / MOST_OF_A_KIND / G_N_ELEMENTS(kinds), index, &seed))
            write_slot(&lines, index, seed, slot);
    }
}
