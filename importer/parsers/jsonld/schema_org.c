/* A small equivalent of schema.org's context. Nearly all of that only spells out what @vocab
 * already says; what is left is two aliases, some prefixes, and the properties that take a URL or a
 * date. */
#include "base/prefixes.h"
#include "base/text.h"
#include "importer/parsers/jsonld/context.h"

#define SCHEMA "http://schema.org/"

static const char url_properties[] =
    "acquireLicensePage actionableFeedbackPolicy afterMedia archivedAt associatedDisease "
    "beforeMedia benefitsSummaryUrl codeRepository colleague colorSwatch constraintProperty "
    "contentUrl correctionsPolicy discussionUrl diseasePreventionInfo diseaseSpreadStatistics "
    "diversityPolicy diversityStaffingReport documentation downloadUrl duringMedia embedUrl "
    "ethicsPolicy gameLocation gettingTestedInfo hasGS1DigitalLink hasMap hasMolecularFunction "
    "healthPlanMarketingUrl image inCodeSet inDefinedTermSet installUrl isBasedOn isBasedOnUrl "
    "isInvolvedInBiologicalProcess isLocatedInSubcellularLocation isPartOf labelDetails "
    "layoutImage license logo mainEntityOfPage map maps masthead merchantReturnLink "
    "missionCoveragePrioritiesPolicy newsUpdatesAndGuidelines noBylinesPolicy originalMediaLink "
    "paymentUrl prescribingInfo publicTransportClosuresInfo publishingPrinciples "
    "quarantineGuidelines relatedLink replyToUrl sameAs schoolClosuresInfo screenshot sdLicense "
    "season serviceUrl significantLink significantLinks speakable target targetUrl thumbnailUrl "
    "tourBookingPage trackingUrl travelBans unnamedSourcesPolicy url usageInfo "
    "verificationFactCheckingPolicy webFeed";

static const char date_properties[] =
    "applicationStartDate auditDate availabilityEnds availabilityStarts birthDate commentTime "
    "dateCreated dateDeleted dateIssued dateModified datePosted datePublished dateRead "
    "dateVehicleFirstRegistered deathDate dissolutionDate endDate exceptDate expectedArrivalFrom "
    "expectedArrivalUntil expires foundingDate guidelineDate lastReviewed legislationDate "
    "legislationDateOfApplicability legislationDateVersion merchantReturnDays modelDate orderDate"
    " paymentDueDate previousStartDate priceValidUntil productionDate purchaseDate releaseDate "
    "scheduledPaymentDate scheduledTime sdDatePublished startDate uploadDate validFrom "
    "validThrough validUntil vehicleModelDate";

static void coerce(json_t *context, const char *properties, const char *type) {
    g_auto(GStrv) names = g_strsplit(properties, " ", -1);
    for (char **name = names; *name; name++)
        json_object_set_new(context, *name, json_pack("{ss}", "@type", type));
}

static json_t *build_document(void) {
    json_t *context =
        json_pack("{ssssssss}", "@vocab", SCHEMA, "schema", SCHEMA, "id", "@id", "type", "@type");
    g_auto(GStrv) prefixes = g_strsplit("dcat dcterms foaf owl rdf rdfs skos void xsd", " ", -1);
    for (char **name = prefixes; *name; name++) {
        const ld_prefix *prefix = ld_prefix_named(NULL, ld_span_of(*name));
        if (prefix)
            json_object_set_new(context, *name, json_stringn(prefix->iri.data, prefix->iri.size));
    }
    json_object_set(context, "dct", json_object_get(context, "dcterms"));
    coerce(context, url_properties, "@id");
    coerce(context, date_properties, SCHEMA "Date");
    return json_pack("{so}", "@context", context);
}

/* Pages also name it by a class's URL, with www, or in capitals. */
static bool is_on_schema_org(const char *url) {
    ld_span host = ld_iri_host(ld_span_of(url));
    return ld_span_is_word(host, "schema.org") || ld_span_is_word(host, "www.schema.org");
}

json_t *schema_org_context(const char *url) {
    static json_t *document;
    if (!is_on_schema_org(url))
        return NULL;
    return document = document ? document : build_document();
}
