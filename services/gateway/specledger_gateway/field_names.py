"""What a line's fields are called in English, on the pages and in exports."""

FIELD_NAMES = {
    "name": "Name",
    "details": "Details",
    "number": "No.",
    "code": "Code",
    "section": "Section",
    "unit": "Unit",
    "qty": "Quantity",
    "price": "Price",
    "periods": "Periods",
    "sum": "Sum",
    "price_gross": "Price with tax",
    "sum_gross": "Sum with tax",
    "currency": "Currency",
    "tax_basis": "Tax",
    "tax_rate": "Tax rate, %",
    "billing_period": "Billed",
    "date_start": "Starts",
    "date_end": "Ends",
}
