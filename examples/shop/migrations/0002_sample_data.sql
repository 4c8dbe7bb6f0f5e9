INSERT INTO customers VALUES
  ('acme', 'c1', 'Workshop 1', 'workshop1@example.com', 'US', 'search', 'monthly', 'INTERNAL: pays late', '2026-09-03T09:12:00Z'),
  ('acme', 'c2', 'Workshop 2', 'workshop2@example.com', 'US', 'newsletter', 'annual', 'INTERNAL: may get 15% off', '2026-10-18T16:40:00Z'),
  ('acme', 'c3', 'Workshop 3', 'workshop3@example.com', 'CA', 'search', 'quarterly', NULL, '2026-11-07T11:05:00Z'),
  ('acme', 'c4', 'Workshop 4', 'workshop4@example.com', 'US', NULL, 'monthly', NULL, '2026-12-01T02:30:00Z'),
  ('globex', 'c1', 'Laboratory 1', 'lab1@example.com', 'DE', 'referral', 'annual', 'INTERNAL: contract under review', '2026-08-21T07:55:00Z'),
  ('globex', 'c2', 'Laboratory 2', 'lab2@example.com', 'FR', 'social', 'monthly', NULL, '2026-11-26T13:20:00Z');

INSERT INTO orders VALUES
  ('acme', '1001', 'c1', 'shipped', 'USD', 15700, 1200, 1256, 18156, 'pay_a1001', 0.04, 'west-1', 'Unit 1, Sample Park', 'UPS', 'ACME-TRACK-1001', '2026-12-18', '2026-12-14T10:02:00Z', '2026-12-15T08:31:00Z'),
  ('acme', '1002', 'c2', 'delivered', 'USD', 5700, 0, 456, 6156, 'pay_a1002', 0.01, 'west-1', 'Unit 2, Sample Park', 'UPS', 'ACME-TRACK-1002', '2026-11-24', '2026-11-20T19:47:00Z', '2026-11-24T15:10:00Z'),
  ('acme', '1003', 'c3', 'pending', 'USD', 11900, 2400, 0, 14300, NULL, 0.37, 'east-1', 'Unit 3, Sample Park', NULL, NULL, NULL, '2026-12-16T21:15:00Z', '2026-12-16T21:15:00Z'),
  ('globex', '1001', 'c1', 'paid', 'EUR', 42000, 900, 8151, 51051, 'pay_g1001', 0.02, 'central-1', 'Block 1, Sample Campus', NULL, NULL, '2026-12-22', '2026-12-15T12:00:00Z', '2026-12-15T12:03:00Z'),
  ('globex', '2001', 'c2', 'cancelled', 'EUR', 3600, 900, 900, 5400, NULL, 0.81, 'central-1', 'Block 2, Sample Campus', NULL, NULL, NULL, '2026-11-28T23:41:00Z', '2026-11-29T08:00:00Z');

INSERT INTO order_items VALUES
  ('acme', '1001', 1, 'ANV-20', 'Anvil, 20 kg', 1, 11900, 6400),
  ('acme', '1001', 2, 'ROP-30', 'Rope, 30 m', 2, 1900, 700),
  ('acme', '1002', 1, 'ROP-30', 'Rope, 30 m', 3, 1900, 700),
  ('acme', '1003', 1, 'ANV-20', 'Anvil, 20 kg', 1, 11900, 6400),
  ('globex', '1001', 1, 'CEN-01', 'Bench centrifuge', 1, 42000, 26500),
  ('globex', '2001', 1, 'BEA-25', 'Beaker, 250 ml', 8, 450, 120);
