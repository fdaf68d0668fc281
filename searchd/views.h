/* The shape of a list in the view of a term, a document or a store. */
#pragma once

#define HTTP_VIEW_LIST                                                                             \
    ":{total:integer items:[{value:string label:string prefix?:string "                            \
    "statements?:integer documents?:integer "                                                      \
    "subjects?:integer}]} "
