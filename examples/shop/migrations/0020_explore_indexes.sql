-- Exploratory masks filter and sort times by this expression.
CREATE INDEX customers_by_instant ON customers (tenant_id, unixepoch(created_at, 'subsec'), id);
CREATE INDEX orders_by_instant ON orders (tenant_id, unixepoch(created_at, 'subsec'), id);
