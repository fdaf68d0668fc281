/* The models that lodeseek knows. base/models.h gives the syntax, and keys.def the meaning of each
 * key. Where order counts, an earlier entry wins. */
#include "base/models/table.h"

#include "base/vocabulary.h"

#define SAYS(key, entries)                                                                         \
    { LD_MODEL_##key, entries }

#define AAT(number) "<http://vocab.getty.edu/aat/" #number ">"
#define GETTY(name) "<http://vocab.getty.edu/ontology#" name ">"
#define ISO_THESAURUS(name) "<http://purl.org/iso25964/skos-thes#" name ">"
#define GEOSPARQL(name) "<http://www.opengis.net/ont/geosparql#" name ">"
#define DOREMUS(name) "<http://data.doremus.org/ontology#" name ">"
#define POWDER(name) "<http://www.w3.org/2007/05/powder-s#" name ">"
#define WIKIDATA(path) "<http://www.wikidata.org/" path ">"

#define CRM_NAMED "crm:P1_is_identified_by"
#define CRM_NO_CODE                                                                                \
    "[!crm:E42_Identifier][!crm:E45_Address][!crm:E51_Contact_Point][!" AAT(300312355) "][!" AAT(  \
        300404621) "]"
#define CRM_MADE "crm:P108i_was_produced_by"
#define CRM_WRITTEN "crm:P94i_was_created_by"
#define CRM_BY "/crm:P14_carried_out_by"
#define CRM_WHEN "/crm:P4_has_time-span"
#define CRM_WHERE "/crm:P7_took_place_at"
#define CRM_NOTE(number) "crm:P67i_is_referred_to_by[" AAT(number) "]"
#define FRBR_CREATED "^efrbroo:R17_created"
#define BF_PUBLISHED "bf:provisionActivity[bf:Publication]"

// clang-format off
const model_line model_table[] = {
    /* RDF, OWL and SKOS, and habits that no model owns */
    SAYS(PREF_LABEL, "skos:prefLabel <" LD_NAME "> <" LD_TURNED_NAME ">"),
    SAYS(LABEL, "rdfs:label label"),
    SAYS(PLAIN_NAME, "name preferredName preferredNameFor* preferredNameEntity*"),
    SAYS(ALT_LABEL, "skos:altLabel <" LD_OTHER_NAME "> variantName*"),
    SAYS(TITLE, "title"),
    SAYS(TYPE, "rdf:type"),
    SAYS(SUBCLASS, "rdfs:subClassOf"),
    SAYS(SAME_AS, "owl:sameAs"),
    SAYS(ABSTRACT, "abstract comment definition description"),
    SAYS(DOMAIN, "rdfs:domain"),
    SAYS(EMPTY_FRAGMENT, "this id me i it thing object concept"),
    SAYS(PART, "rdf:first"),
    SAYS(INNER_PART, "<*Name> <*Appellation> <*Title> <*Identifier> <*Note> <*Date> <*TimeSpan> "
                     "<*Time-Span> <*Dimension> <*Extent>"),
    SAYS(ATTACHED, "^<*NameOf> ^<*TitleOf> ^<*IdentifierOf>"),
    SAYS(RECORD, "skos:Concept"),
    SAYS(VALUE, "rdf:value"),
    SAYS(BORROWED_NAME, "owl:sameAs skos:exactMatch"),
    SAYS(DEPRECATED, "owl:deprecated[true] owl:deprecated[1]"),
    SAYS(BOOKKEEPING, "skos:changeNote skos:editorialNote void:inDataset "
                      "id wiki url uri image thumbnail depiction revision note scheme match topic "
                      "derived caption template type"),
    SAYS(IDENTIFIER, "skos:notation"),
    SAYS(ATTACHED, POWDER("describedby")),
    SAYS(BOOKKEEPING, POWDER("describedby")),
    SAYS(BROADER, "skos:broader ^skos:narrower rdfs:subClassOf"),

    /* The hierarchies of the Getty vocabularies and ISO 25964 */
    SAYS(BROADER, GETTY("broader") " ^" GETTY("narrower") " " GETTY("broaderPreferred") " "
                  GETTY("broaderNonPreferred") " "
                  ISO_THESAURUS("broaderGeneric") " ^" ISO_THESAURUS("narrowerGeneric") " "
                  ISO_THESAURUS("broaderPartitive") " ^" ISO_THESAURUS("narrowerPartitive") " "
                  ISO_THESAURUS("broaderInstantial") " ^" ISO_THESAURUS("narrowerInstantial")),

    /* SKOS-XL */
    SAYS(PART, "skosxl:Label skosxl:literalForm"),
    SAYS(VALUE, "skosxl:literalForm"),
    SAYS(NAME, "skosxl:prefLabel"),
    SAYS(OTHER_NAME, "skosxl:altLabel"),

    /* CIDOC-CRM and Linked Art */
    SAYS(SPELLING, "crm:*+<http://erlangen-crm.org/current/*>"),
    SAYS(PART, "crm:E41_Appellation crm:E33_E41_Linguistic_Appellation crm:E35_Title "
               "crm:E42_Identifier crm:E44_Place_Appellation crm:E49_Time_Appellation "
               "crm:E82_Actor_Appellation crm:E52_Time-Span crm:E54_Dimension "
               "crm:E97_Monetary_Amount crm:E13_Attribute_Assignment crm:E15_Identifier_Assignment "
               "crm:E16_Measurement crm:E17_Type_Assignment crm:E12_Production crm:E65_Creation "
               "crm:E63_Beginning_of_Existence crm:E64_End_of_Existence crm:E66_Formation "
               "crm:E67_Birth crm:E68_Dissolution crm:E69_Death crm:PC14_carried_out_by "
               "crm:E8_Acquisition crm:E96_Purchase crm:E10_Transfer_of_Custody"),
    SAYS(UNNAMED_PART, "crm:E33_Linguistic_Object crm:E55_Type crm:P190_has_symbolic_content"),
    SAYS(INNER_PART, "crm:* la:* <http://www.ics.forth.gr/isl/CRMdig/*>"),
    SAYS(RECORD, "crm:E22_Human-Made_Object crm:E22_Man-Made_Object crm:E21_Person crm:E39_Actor "
                 "crm:E74_Group crm:E78_* la:Set"),
    SAYS(ATTACHED, "^crm:P108_has_produced ^crm:P94_has_created ^crm:P98_brought_into_life "
                   "^crm:P100_was_death_of ^crm:P1i_identifies ^crm:P102i_is_title_of "
                   "^crm:P24_transferred_title_of ^crm:P30_transferred_custody_of "
                   "crm:P138i_has_representation crm:P129i_is_subject_of"),
    SAYS(HOLDING, "crm:E22_Human-Made_Object crm:E22_Man-Made_Object"),
    SAYS(TERM, "crm:E55_Type"),
    SAYS(KIND, "crm:P2_has_type crm:P91_has_unit"),
    SAYS(VALUE, "crm:P190_has_symbolic_content crm:P90_has_value crm:P42_assigned "
                "crm:P141_assigned"),
    SAYS(NAME, CRM_NAMED "[" AAT(300404670) "]" CRM_NO_CODE " "
               "crm:P102_has_title[" AAT(300404670) "] crm:P102_has_title "
               CRM_NAMED CRM_NO_CODE " crm:P131_is_identified_by crm:P87_is_identified_by "
               "^crm:P102i_is_title_of ^crm:P1i_identifies" CRM_NO_CODE),
    SAYS(PERIOD, "crm:P82a_begin_of_the_begin+crm:P82b_end_of_the_end"),
    SAYS(UNIT, "crm:P91_has_unit"),
    SAYS(BROADER, "crm:P127_has_broader_term ^crm:P127i_has_narrower_term "
                  "crm:P89_falls_within ^crm:P89i_contains"),
    SAYS(BORROWED_NAME, "crm:P102_has_title " CRM_NAMED " la:equivalent"),
    SAYS(DESCRIPTION, CRM_NOTE(300435416) " " CRM_NOTE(300080091) " " CRM_NOTE(300435422) " "
                      "crm:P129i_is_subject_of[" AAT(300080091) "] crm:P3_has_note"),
    SAYS(IMAGE, "crm:P138i_has_representation/la:digitally_shown_by/la:access_point "
                "crm:P138i_has_representation"),
    SAYS(CREATOR, "Artist=" CRM_MADE CRM_BY " Artist=" CRM_MADE "/crm:P9_consists_of" CRM_BY " "
                  "Artist=^crm:P108_has_produced" CRM_BY " "
                  "Creator=" CRM_WRITTEN CRM_BY " "
                  "Creator=" CRM_WRITTEN "/crm:P9_consists_of" CRM_BY " "
                  "Creator=^crm:P94_has_created" CRM_BY),
    SAYS(TIME_SPAN, "crm:P4_has_time-span"),
    SAYS(TIME_BOUND, "crm:P82a_begin_of_the_begin crm:P82b_end_of_the_end "
                     "crm:P82_at_some_time_within"),
    SAYS(DATE, "Made=" CRM_MADE CRM_WHEN " Made=^crm:P108_has_produced" CRM_WHEN " "
               "Created=" CRM_WRITTEN CRM_WHEN " Created=^crm:P94_has_created" CRM_WHEN " "
               "Date=crm:P4_has_time-span"),
    SAYS(FACT, "Medium=" CRM_NOTE(300264237) " Medium=" CRM_NOTE(300435429) " "
               "Medium=" CRM_NOTE(300010358) " "
               "Material=crm:P45_consists_of Dimensions=" CRM_NOTE(300435430) " "
               "Dimensions=" CRM_NOTE(300266036) " "
               "Classification=crm:P41i_was_classified_by "
               "Credit_line=" CRM_NOTE(300026687) " Credit_line=" CRM_NOTE(300435418) " "
               "Rights=" CRM_NOTE(300055547) " Rights=" CRM_NOTE(300435434) " "
               "Owner=crm:P52_has_current_owner "
               "Born=crm:P98i_was_born" CRM_WHEN " "
               "Born=crm:P92i_was_brought_into_existence_by" CRM_WHEN " "
               "Birthplace=crm:P98i_was_born" CRM_WHERE " "
               "Birthplace=crm:P92i_was_brought_into_existence_by" CRM_WHERE " "
               "Died=crm:P100i_died_in" CRM_WHEN " "
               "Died=crm:P93i_was_taken_out_of_existence_by" CRM_WHEN " "
               "Place_of_death=crm:P100i_died_in" CRM_WHERE " "
               "Place_of_death=crm:P93i_was_taken_out_of_existence_by" CRM_WHERE " "
               "Member_of=crm:P107i_is_current_or_former_member_of"),
    SAYS(PLACE, "Made_in=" CRM_MADE CRM_WHERE " Made_in=^crm:P108_has_produced" CRM_WHERE " "
                "Place=crm:P7_took_place_at Location=crm:P55_has_current_location"),
    SAYS(SUBJECT, "Depicts=crm:P62_depicts Subject=crm:P129_is_about "
                  "Depicts=crm:P65_shows_visual_item/crm:P138_represents "
                  "Subject=crm:P65_shows_visual_item/crm:P129_is_about"),
    SAYS(IDENTIFIER, "Accession_number=" CRM_NAMED "[" AAT(300312355) "] "
                     "Identifier=" CRM_NAMED "[crm:E42_Identifier] "
                     "Identifier=crm:P48_has_preferred_identifier"),

    /* FRBRoo and DOREMUS, in which the expression bears the title */
    SAYS(SPELLING, "efrbroo:*+<http://iflastandards.info/ns/fr/frbr/frbroo/*>"),
    SAYS(PART, "efrbroo:F28_Expression_Creation efrbroo:F42_Representative_Expression_Assignment"),
    SAYS(UNNAMED_PART, "efrbroo:F1_Work efrbroo:F14_Individual_Work efrbroo:F15_Complex_Work "
                       "efrbroo:F19_Publication_Work efrbroo:F24_Publication_Expression "
                       "efrbroo:F25_Performance_Plan"),
    SAYS(INNER_PART, DOREMUS("M*")),
    SAYS(ATTACHED, FRBR_CREATED " ^efrbroo:R51_assigned ^efrbroo:R3_is_realised_in "
                   "^efrbroo:R9_is_realised_in ^efrbroo:R40_has_representative_expression "
                   DOREMUS("U4_had_princeps_publication") " " DOREMUS("U5_had_premiere")),
    SAYS(HOLDING, "efrbroo:F22_Self-Contained_Expression"),
    SAYS(CREATOR, "Creator=" FRBR_CREATED CRM_BY " "
                  "Creator=" FRBR_CREATED "/crm:P9_consists_of" CRM_BY),
    SAYS(DATE, "Created=" FRBR_CREATED CRM_WHEN),
    SAYS(FACT, "Genre=" DOREMUS("U12_has_genre") " Key=" DOREMUS("U11_has_key") " "
               "Casting=" DOREMUS("U13_has_casting") "/crm:P3_has_note "
               "Opus=" DOREMUS("U17_has_opus_statement") "/crm:P3_has_note "
               "Catalogue=" DOREMUS("U16_has_catalogue_statement") "/crm:P3_has_note"),

    /* Records in Contexts */
    SAYS(PART, "rico:Instantiation rico:AgentName rico:PlaceName rico:Name "
               "rico:relationHasSource rico:relationHasTarget rico:relationConnects"),
    SAYS(INNER_PART, "rico:Activity"),
    SAYS(ATTACHED, "^rico:*InstantiationOf rico:isOrWasDescribedBy"),
    SAYS(HOLDING, "rico:RecordResource rico:RecordSet rico:Record"),
    SAYS(VALUE, "rico:textualValue"),
    SAYS(OTHER_NAME, "rico:hasOrHadAgentName rico:hasOrHadPlaceName rico:hasOrHadName"),
    SAYS(BORROWED_NAME, "rico:hasOrHadAgentName rico:hasOrHadPlaceName rico:hasOrHadName"),
    SAYS(DESCRIPTION, "rico:scopeAndContent rico:history rico:generalDescription"),
    SAYS(BOOKKEEPING, "rico:isOrWasDescribedBy rico:isOrWasRegulatedBy rico:lastModificationDate"),
    SAYS(CREATOR, "Creator=rico:hasCreator Author=rico:hasAuthor "
                  "Provenance=rico:hasOrganicProvenance"),
    SAYS(DATE, "Date=rico:date Created=rico:creationDate Began=rico:beginningDate"),
    SAYS(PERIOD, "rico:beginningDate+rico:endDate"),
    SAYS(FACT, "Born=rico:birthDate Died=rico:deathDate Held_by=rico:hasOrHadHolder "
               "Part_of=rico:isOrWasPartOf Part_of=rico:isDirectlyIncludedIn "
               "Relation=rico:thingIsSourceOfRelation Relation=rico:thingIsTargetOfRelation "
               "Relation=rico:thingIsConnectedToRelation"),
    SAYS(PLACE, "Place=rico:hasOrHadLocation"),
    SAYS(SUBJECT, "Subject=rico:hasOrHadSubject"),
    SAYS(IDENTIFIER, "Identifier=rico:identifier "
                     "Identifier=^rico:isOrWasInstantiationOf/rico:identifier"),

    /* The Integrated Authority File (GND) */
    SAYS(SPELLING, "gndo:*+<http://d-nb.info/standards/elementset/gnd#*>"),
    SAYS(BROADER, "gndo:broaderTermGeneral gndo:broaderTermGeneric gndo:broaderTermInstantial "
                  "gndo:broaderTermPartitive"),
    SAYS(BIRTH_DATE, "gndo:dateOfBirth"),
    SAYS(DEATH_DATE, "gndo:dateOfDeath"),
    SAYS(DESCRIPTION, "gndo:definition gndo:biographicalOrHistoricalInformation"),
    SAYS(BOOKKEEPING, "gndo:oldAuthorityNumber gndo:gndSubjectCategory gndo:relatedDdc*"),
    SAYS(CREATOR, "Author=gndo:firstAuthor Composer=gndo:firstComposer Artist=gndo:firstArtist "
                  "Author=gndo:author Architect=gndo:architect"),
    SAYS(DATE, "Made=gndo:dateOfProduction Published=gndo:dateOfPublication "
               "Founded=gndo:dateOfEstablishment Date=gndo:dateOfConferenceOrEvent"),
    SAYS(FACT, "Born=gndo:dateOfBirth Birthplace=gndo:placeOfBirth "
               "Birthplace=gndo:placeOfBirthAsLiteral Died=gndo:dateOfDeath "
               "Place_of_death=gndo:placeOfDeath Ended=gndo:dateOfTermination "
               "Occupation=gndo:professionOrOccupation "
               "Occupation=gndo:professionOrOccupationAsLiteral"),
    SAYS(PLACE, "Place=gndo:place Place=gndo:placeOfBusiness Place=gndo:placeOfActivity "
                "Place=gndo:placeOfConferenceOrEvent"),
    SAYS(IDENTIFIER, "GND=gndo:gndIdentifier"),

    /* BIBFRAME */
    SAYS(PART, "bf:Title bf:VariantTitle bf:mainTitle bf:Identifier bf:Note bf:Summary "
               "bf:Contribution bf:PrimaryContribution bf:ProvisionActivity bf:Publication "
               "bf:AdminMetadata bf:Extent bf:Relation bf:Item"),
    SAYS(INNER_PART, "bf:* bflc:* <http://performedmusicontology.org/ontology/*>"),
    SAYS(RECORD, "bf:Work bf:Instance bf:Hub"),
    SAYS(ATTACHED, "^bf:itemOf"),
    SAYS(HOLDING, "bf:Work"),
    SAYS(KIND, "bf:role bf:status bf:source bf:noteType bf:relationship bf:content bf:media "
               "bf:carrier bf:issuance"),
    SAYS(VALUE, "bf:mainTitle bf:classificationPortion bf:associatedResource bf:agent"),
    SAYS(NAME, "bf:title[!bf:VariantTitle][!bf:ParallelTitle][!bf:KeyTitle][!bf:AbbreviatedTitle] "
               "bf:title"),
    SAYS(BORROWED_NAME, "bf:instanceOf"),
    SAYS(VERSION_OF, "bf:instanceOf"),
    SAYS(DESCRIPTION, "bf:summary bf:instanceOf/bf:summary"),
    SAYS(IMAGE, "bf:coverArt"),
    SAYS(BOOKKEEPING, "bf:adminMetadata bf:assigner bflc:marcKey bflc:aap bflc:aap-normalized "
                      "bflc:nonSortNum <http://id.loc.gov/ontologies/lclocal/*>"),
    SAYS(CREATOR, "Creator=bf:contribution[bf:PrimaryContribution]/bf:agent "
                  "Contributor=bf:contribution/bf:agent "
                  "Creator=bf:instanceOf/bf:contribution[bf:PrimaryContribution]/bf:agent "
                  "Contributor=bf:instanceOf/bf:contribution/bf:agent"),
    SAYS(DATE, "Published=" BF_PUBLISHED "/bf:date Date=bf:provisionActivity/bf:date "
               "Published=^bf:instanceOf/" BF_PUBLISHED "/bf:date "
               "Date=^bf:instanceOf/bf:provisionActivity/bf:date "
               "Published=bf:hasInstance/" BF_PUBLISHED "/bf:date Created=bf:originDate"),
    SAYS(FACT, "Subtitle=bf:title/bf:subtitle Publisher=" BF_PUBLISHED "/bflc:simpleAgent "
               "Publisher=" BF_PUBLISHED "/bf:agent "
               "Publisher=^bf:instanceOf/" BF_PUBLISHED "/bflc:simpleAgent "
               "Language=bf:language Genre=bf:genreForm Extent=bf:extent"),
    SAYS(PLACE, "Place=bf:provisionActivity/bflc:simplePlace Place=bf:provisionActivity/bf:place "
                "Place=^bf:instanceOf/bf:provisionActivity/bflc:simplePlace "
                "Place=^bf:instanceOf/bf:provisionActivity/bf:place Place=bf:originPlace"),
    SAYS(SUBJECT, "Subject=bf:subject Subject=bf:instanceOf/bf:subject"),
    SAYS(IDENTIFIER, "ISBN=bf:identifiedBy[bf:Isbn] ISSN=bf:identifiedBy[bf:Issn] "
                     "Identifier=bf:identifiedBy"),

    /* MADS */
    SAYS(PREF_LABEL, "madsrdf:authoritativeLabel"),
    SAYS(PART, "madsrdf:Variant madsrdf:variantLabel madsrdf:elementValue madsrdf:Source"),
    SAYS(INNER_PART, "madsrdf:*"),
    SAYS(VALUE, "madsrdf:variantLabel madsrdf:elementValue"),
    SAYS(OTHER_NAME, "madsrdf:hasVariant"),
    SAYS(BROADER, "madsrdf:hasBroaderAuthority ^madsrdf:hasNarrowerAuthority"),
    SAYS(BORROWED_NAME, "madsrdf:isIdentifiedByAuthority"),
    SAYS(DEPRECATED, "rdf:type[madsrdf:DeprecatedAuthority]"),
    SAYS(BOOKKEEPING, "madsrdf:adminMetadata madsrdf:elementList madsrdf:isMemberOfMADS*"),

    /* The Europeana Data Model */
    SAYS(PART, "edm:WebResource"),
    SAYS(RECORD, "edm:ProvidedCHO"),
    SAYS(HOLDING, "edm:ProvidedCHO"),
    SAYS(ATTACHED, "^edm:aggregatedCHO ^ore:proxyFor"),
    SAYS(NAME, "^ore:proxyFor/dc:title ^ore:proxyFor/dcterms:title"),
    SAYS(DESCRIPTION, "^ore:proxyFor/dc:description"),
    SAYS(IMAGE, "^edm:aggregatedCHO/edm:preview ^edm:aggregatedCHO/edm:object "
                "^edm:aggregatedCHO/edm:isShownBy[!*.pdf][!*.mp?][!*.wav]"),
    SAYS(CREATOR, "Creator=^ore:proxyFor/dc:creator"),
    SAYS(DATE, "Created=^ore:proxyFor/dcterms:created Date=^ore:proxyFor/dc:date "
               "Issued=^ore:proxyFor/dcterms:issued"),
    SAYS(DATE, "edm:begin"),
    SAYS(PERIOD, "edm:begin+edm:end"),
    SAYS(TIME_BOUND, "edm:begin edm:end"),
    SAYS(FACT, "Provider=^edm:aggregatedCHO/edm:dataProvider Rights=^edm:aggregatedCHO/edm:rights"),
    SAYS(PLACE, "Place=^ore:proxyFor/dcterms:spatial"),
    SAYS(SUBJECT, "Subject=^ore:proxyFor/dc:subject"),
    SAYS(IDENTIFIER, "Identifier=^ore:proxyFor/dc:identifier"),

    /* Wikidata */
    SAYS(TWIN, "wdt:*+wd:* " WIKIDATA("prop/*") "+wd:* " WIKIDATA("prop/statement/*") "+wd:* "
               WIKIDATA("prop/qualifier/*") "+wd:* " WIKIDATA("prop/direct-normalized/*") "+wd:*"),
    SAYS(TYPE, "wdt:P31"),
    SAYS(SUBCLASS, "wdt:P279"),
    SAYS(BROADER, "wdt:P279"),
    SAYS(BIRTH_DATE, "wdt:P569"),
    SAYS(DEATH_DATE, "wdt:P570"),
    SAYS(PART, "wikibase:Statement wikibase:Reference wikibase:TimeValue wikibase:QuantityValue "
               "wikibase:GlobecoordinateValue wikibase:wikiGroup"),
    SAYS(RECORD, "wikibase:Item"),
    SAYS(TERM, "wikibase:Property"),
    SAYS(ATTACHED, "^schema:about[<https://*wik*.org/wiki/*>]"),
    SAYS(VALUE, WIKIDATA("prop/statement/P*")),
    SAYS(IMAGE, "wdt:P18"),
    SAYS(BOOKKEEPING, "wikibase:* " WIKIDATA("prop/*/value*") " "
                      WIKIDATA("prop/direct-normalized/*")),
    SAYS(CREATOR, "wdt:P170 wdt:P50 wdt:P2093 wdt:P86 wdt:P57 wdt:P84"),
    SAYS(DATE, "wdt:P571 wdt:P577 wdt:P585 wdt:P580 wdt:P1319"),
    SAYS(PERIOD, "wdt:P580+wdt:P582 wdt:P1319+wdt:P1326"),
    SAYS(FACT, "wdt:P569 wdt:P19 wdt:P570 wdt:P20 wdt:P106 wdt:P27"),
    SAYS(PLACE, "wdt:P276 wdt:P131 wdt:P17"),
    SAYS(SUBJECT, "wdt:P921 wdt:P180"),
    SAYS(IDENTIFIER, "wdt:P356 wdt:P212 wdt:P957 wdt:P217"),

    /* schema.org */
    SAYS(SPELLING, "schema:*+<https://schema.org/*>"),
    SAYS(PLAIN_NAME, "schema:name"),
    SAYS(TYPE, "schema:additionalType"),
    SAYS(DOMAIN, "schema:domainIncludes"),
    SAYS(PART, "schema:PostalAddress schema:GeoCoordinates schema:ContactPoint schema:ListItem "
               "schema:PropertyValue schema:QuantitativeValue schema:MonetaryAmount "
               "schema:AggregateRating schema:Rating schema:OpeningHoursSpecification"),
    SAYS(UNNAMED_PART, "schema:ImageObject schema:Offer"),
    SAYS(VALUE, "schema:value schema:ratingValue"),
    SAYS(UNIT, "schema:unitText schema:unitCode schema:currency"),
    SAYS(TITLE, "schema:headline"),
    SAYS(OTHER_NAME, "schema:alternateName"),
    SAYS(NAME_HALVES, "schema:givenName+schema:familyName"),
    SAYS(BORROWED_NAME, "schema:sameAs"),
    SAYS(IMAGE, "schema:thumbnailUrl schema:image/schema:contentUrl schema:image/schema:url "
                "schema:image schema:logo"),
    SAYS(DEPRECATED, "schema:supersededBy"),
    SAYS(BOOKKEEPING, "schema:dateModified schema:sd*"),
    SAYS(CREATOR, "schema:creator schema:author"),
    SAYS(DATE, "schema:dateCreated schema:datePublished schema:startDate"),
    SAYS(PERIOD, "schema:startDate+schema:endDate"),
    SAYS(PLACE, "schema:locationCreated schema:contentLocation schema:location "
                "Place=schema:address/schema:addressLocality"),
    SAYS(SUBJECT, "schema:about schema:keywords"),
    SAYS(IDENTIFIER, "schema:identifier schema:isbn"),

    /* Dublin Core */
    SAYS(TITLE, "dc:title dcterms:title"),
    SAYS(ATTACHED, "dcterms:description dcterms:abstract"),
    SAYS(FILE_FORMAT, "dc:format dcterms:format"),
    SAYS(DEPRECATED, "dcterms:isReplacedBy"),
    SAYS(BOOKKEEPING, "dcterms:modified <http://purl.org/dc/dcam/memberOf>"),
    SAYS(CREATOR, "dcterms:creator dc:creator"),
    SAYS(DATE, "dcterms:created dcterms:date dc:date dcterms:issued"),
    SAYS(PLACE, "dcterms:spatial dc:coverage"),
    SAYS(SUBJECT, "dcterms:subject dc:subject"),
    SAYS(IDENTIFIER, "dcterms:identifier dc:identifier"),

    /* Project Gutenberg's additions to it */
    SAYS(PART, "pgterms:file"),
    SAYS(HOLDING, "pgterms:ebook"),
    SAYS(ATTACHED, "pgterms:webpage"),
    SAYS(OTHER_NAME, "pgterms:alias"),
    SAYS(DESCRIPTION, "pgterms:marc520"),
    SAYS(IMAGE, "dcterms:hasFormat[*.cover.medium.jpg]"),
    SAYS(BOOKKEEPING, "pgterms:marc901 pgterms:marc905 pgterms:marc908"),

    /* DCAT */
    SAYS(UNNAMED_PART, "dcat:CatalogRecord dcterms:PeriodOfTime dcterms:Location"),
    SAYS(PART, "dcat:Distribution"),
    SAYS(RECORD, "dcat:Dataset"),
    SAYS(PERIOD, "dcat:startDate+dcat:endDate"),
    SAYS(TIME_SPAN, "dcterms:temporal"),
    SAYS(SUBJECT, "dcat:theme dcat:keyword"),

    /* Nomisma */
    SAYS(DATE, "nmo:hasStartDate"),
    SAYS(PERIOD, "nmo:hasStartDate+nmo:hasEndDate"),

    /* FOAF and BIO */
    SAYS(PLAIN_NAME, "foaf:name"),
    SAYS(UNNAMED_PART, "foaf:Document foaf:Image"),
    SAYS(NAME_HALVES, "foaf:givenName+foaf:familyName foaf:firstName+foaf:lastName "
                      "foaf:givenname+foaf:family_name foaf:firstName+foaf:surname"),
    SAYS(IMAGE, "dbo:thumbnail foaf:thumbnail foaf:depiction foaf:img foaf:logo og:image"),
    SAYS(CREATOR, "foaf:maker"),
    SAYS(BIRTH_EVENT, "bio:birth"),
    SAYS(DEATH_EVENT, "bio:death"),
    SAYS(FACT, "Born=bio:birth/dcterms:date Born=bio:birth/bio:date "
               "Died=bio:death/dcterms:date Died=bio:death/bio:date"),

    /* vCard */
    SAYS(PLAIN_NAME, "vcard:fn"),
    SAYS(PART, "vcard:Name vcard:Address"),
    SAYS(INNER_PART, "vcard:*"),
    SAYS(RECORD, "vcard:Individual"),
    SAYS(VALUE, "vcard:hasValue"),
    SAYS(NAME_HALVES, "vcard:given-name+vcard:family-name"),
    SAYS(NAME, "vcard:hasName vcard:n"),
    SAYS(IMAGE, "vcard:hasPhoto vcard:photo"),
    SAYS(PLACE, "Place=vcard:hasAddress/vcard:locality"),

    /* ORG */
    SAYS(PART, "org:Membership"),
    SAYS(UNNAMED_PART, "org:Site"),
    SAYS(ATTACHED, "^org:member"),
    SAYS(IDENTIFIER, "org:identifier"),

    /* Places, in WGS84, GeoRSS, schema.org, vCard, GeoSPARQL and others */
    SAYS(LATITUDE, "geo:lat schema:latitude vcard:latitude"),
    SAYS(LONGITUDE, "geo:long schema:longitude vcard:longitude"),
    SAYS(POINTS, "georss:point georss:line georss:polygon geo:lat_long schema:line schema:polygon"),
    SAYS(CORNERS, "georss:box schema:box"),
    SAYS(GEOMETRY, GEOSPARQL("asWKT") " " GEOSPARQL("asGeoJSON") " wdt:P625 geo:geometry "
                   "dcat:bbox dcat:centroid <http://www.w3.org/ns/locn#geometry> "
                   "crm:P168_place_is_defined_by"),
    SAYS(ATTACHED, GEOSPARQL("hasGeometry") " " GEOSPARQL("hasDefaultGeometry") " schema:geo"),

    /* PROV */
    SAYS(PART, "prov:Attribution prov:Association prov:Generation prov:Usage prov:Derivation"),
    SAYS(BOOKKEEPING, "prov:*"),

    /* DBpedia, whose commonest classes end in WordNet's numbering */
    SAYS(TYPE, "dbp:wordnet_type"),
    SAYS(REDIRECT, "dbo:wikiPageRedirects dbp:redirect"),
    SAYS(IRI_WORDS, "<http://www.w3.org/2006/03/wn/wn20/instances/synset-*-noun-*> "
                    "yago:*?????????"),
    SAYS(CREATOR, "dbo:author dbo:artist dbo:creator"),

    {LD_MODEL_KEY_COUNT, NULL},
};
// clang-format on
